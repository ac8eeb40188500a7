// Work that one thread leaves for another, such as a barrier's log: packets that are filled privately, and
// then handed in to a shared stack.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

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
      flush();
      packet_.reserve(kPacketSize);
    }

    Packets& packets_;
    Packet packet_;
  };

  void add(Packet packet) {
    if (packet.empty()) return;
    const std::scoped_lock lock{mutex_};
    packets_.push_back(std::move(packet));
    count_.store(packets_.size(), std::memory_order_relaxed);
  }
  /// The newest. Empty if there is none.
  Packet take() {
    const std::scoped_lock lock{mutex_};
    if (packets_.empty()) return {};
    Packet packet = std::move(packets_.back());
    packets_.pop_back();
    count_.store(packets_.size(), std::memory_order_relaxed);
    return packet;
  }
  std::vector<Packet> take_all() {
    const std::scoped_lock lock{mutex_};
    count_.store(0, std::memory_order_relaxed);
    return std::exchange(packets_, {});
  }
  /// Of the packets. Relaxed: it is a hint while other threads add or take.
  std::size_t count() const { return count_.load(std::memory_order_relaxed); }

  /// Calls `visit(const Item&)`.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::scoped_lock lock{mutex_};
    for (const Packet& packet : packets_) {
      for (const Item& item : packet) visit(item);
    }
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Packet> packets_;
  std::atomic<std::size_t> count_{0};
};

}  // namespace gclab
