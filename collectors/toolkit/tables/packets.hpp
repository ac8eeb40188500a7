// Work that one thread leaves for another, such as a barrier's log: packets that are filled privately, and
// then handed in to a shared stack. Spent ones may be recycled, since the system would take back their pages
// and then have to clear them again.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include <gclab/core/os/mutex.hpp>

namespace gclab {

/// Any thread.
template <class Item>
class Packets {
 public:
  using Packet = std::vector<Item>;
  static constexpr std::size_t kPacketSize = 1024;

  /// One thread's packet in the making.
  class Writer {
   public:
    explicit Writer(Packets& packets) : packets_{packets} {}

    void add(const Item& item) {
      if (packet_.size() == packet_.capacity()) [[unlikely]]
        start_another();
      packet_.push_back(item);
    }
    void flush() { packets_.add(std::exchange(packet_, {})); }
    bool empty() const { return packet_.empty(); }
    /// Swaps what it has not handed in for a packet whose items are done with.
    void take(Packet& spent) {
      spent.clear();
      spent.swap(packet_);
    }

   private:
    [[gnu::noinline]] void start_another() {
      packets_.exchange(packet_, packets_.full_, packets_.spare_);
      packet_.reserve(kPacketSize);
    }

    Packets& packets_;
    Packet packet_;
  };

  void add(Packet packet) {
    if (packet.empty()) return;
    const std::scoped_lock lock{mutex_};
    full_.push_back(std::move(packet));
    count_.store(full_.size(), std::memory_order_relaxed);
  }
  /// Recycles the packet, and puts the newest in its place. False if there is none.
  bool take(Packet& packet) {
    packet.clear();
    exchange(packet, spare_, full_);
    return !packet.empty();
  }
  void recycle(Packet packet) {
    packet.clear();
    const std::scoped_lock lock{mutex_};
    spare_.push_back(std::move(packet));
  }
  /// Frees all but so many of the recycled ones.
  void shrink_to(std::size_t most) {
    const std::scoped_lock lock{mutex_};
    spare_.resize(std::min(spare_.size(), most));
  }
  std::vector<Packet> take_all() {
    const std::scoped_lock lock{mutex_};
    count_.store(0, std::memory_order_relaxed);
    return std::exchange(full_, {});
  }
  /// Of the packets. Relaxed: it is a hint while other threads add or take.
  std::size_t count() const { return count_.load(std::memory_order_relaxed); }

  /// Calls `visit(const Item&)`.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::scoped_lock lock{mutex_};
    for (const Packet& packet : full_) {
      for (const Item& item : packet) visit(item);
    }
  }

 private:
  void exchange(Packet& packet, std::vector<Packet>& to, std::vector<Packet>& from) {
    const std::scoped_lock lock{mutex_};
    if (packet.capacity() != 0) to.push_back(std::exchange(packet, {}));
    if (!from.empty()) {
      packet = std::move(from.back());
      from.pop_back();
    }
    count_.store(full_.size(), std::memory_order_relaxed);
  }

  mutable Mutex mutex_{"the lock on a list of packets"};
  std::vector<Packet> full_;
  std::vector<Packet> spare_;
  std::atomic<std::size_t> count_{0};
};

}  // namespace gclab
