// Lets a worker have a stretch of the heap to itself in a trace, so that it claims the objects there with
// plain stores. A compare-and-swap for each would take a third of the time of copying a tree.
//
//   free --> leased to the first who needs it --> recalled by a second --> shared, and all use
//   compare-and-swap
//
// A holder looks at its lease for each object or short run, and its beat says that it is between two. Whoever
// recalls a lease waits for the next beat, or for the holder to notice, unless the holder is away.
//
// Invariant: until a stretch is shared, only its holder changes what is claimed in it.
#pragma once

#include <atomic>
#include <span>
#include <utility>

#include <gclab/core/base/units.hpp>
#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

/// One worker's side.
class Leases {
 public:
  static constexpr Bytes kStretch = 32_KiB;
  /// The trace's number, whether it is recalled, and the holder's number plus one. With no holder it is
  /// shared, and with another trace's number it is free.
  using Entry = std::uint32_t;
  /// Odd while its worker may be using a lease.
  struct alignas(64) Beat {
    std::atomic<std::uint32_t> count{0};
  };

  Leases() = default;
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;

  /// `table` is where the entry of address 0 would be. Without a call of this, all is shared.
  void set_up(Address table, std::span<Beat> beats, unsigned worker) {
    table_ = table;
    index_mask_ = ~std::uintptr_t{0};
    beats_ = beats;
    worker_ = worker;
  }

  /// Before its first task in a trace, and after each time that it was away.
  void arrive(std::uint32_t trace) {
    if (beats_.empty() || is_present_) return;
    shared_ = trace << kTraceShift;
    own_ = shared_ | (worker_ + 1);
    is_present_ = true;
    advance(1);
  }
  void beat() {
    if (is_present_) advance(2);
  }
  void leave() {
    own_ = kNever;
    if (std::exchange(is_present_, false)) advance(1);
  }

  /// Where objects are reached at random, a lease would only make the next worker wait.
  void set_wanted(bool is_wanted) { is_wanted_ = is_wanted; }

  enum class Use : std::uint8_t { kOwn, kShared, kUnsettled };
  Use use_of(Address at) const {
    // Acquire, paired with settle(): a compare-and-swap comes after the last holder's plain stores.
    const Entry seen = entry(at).load(std::memory_order_acquire);
    return seen == own_ ? Use::kOwn : seen == shared_ ? Use::kShared : Use::kUnsettled;
  }

  /// True if the stretch is the worker's own until its next beat, which another call of this may be.
  bool holds(Address at) {
    const Use use = use_of(at);
    return use == Use::kOwn || (use == Use::kUnsettled && settle(at));
  }

 private:
  static constexpr unsigned kTraceShift = 12;
  static constexpr Entry kNever = ~Entry{0};
  static constexpr Entry kRecalled = 1U << 11;

  Entry* place_of(Address at) const {
    return (table_ + Bytes{(at.bits / kStretch.count & index_mask_) * sizeof(Entry)}).as<Entry>();
  }
  std::atomic_ref<Entry> entry(Address at) const { return std::atomic_ref{*place_of(at)}; }

  /// Acquire and release, with await_beat(): from here on the worker sees the recall, or else whoever recalls
  /// has yet to look. That one sees the plain stores before this.
  void advance(unsigned steps) { beats_[worker_].count.fetch_add(steps, std::memory_order_acq_rel); }

  [[gnu::noinline]] bool settle(Address at) {
    const std::atomic_ref<Entry> lease = entry(at);
    note_shared_write(place_of(at), "the leases on the heap");
    for (Entry seen = lease.load(std::memory_order_acquire); seen != shared_;) {
      const bool is_free = seen >> kTraceShift != shared_ >> kTraceShift;
      const Entry wanted = !is_free ? seen | kRecalled : is_present_ && is_wanted_ ? own_ : shared_;
      if (!lease.compare_exchange_strong(seen, wanted, std::memory_order_acquire, std::memory_order_acquire))
        continue;
      if (is_free) return wanted == own_;
      if (const unsigned holder = (seen & (kRecalled - 1)) - 1; holder != worker_) await_beat(holder, lease);
      lease.store(shared_, std::memory_order_release);
      break;
    }
    return false;
  }

  void await_beat(unsigned holder, std::atomic_ref<Entry> lease) {
    // A simulated holder is away whenever another runs. A real one would be half way to its next beat.
    if (Simulator* const simulator = Simulator::here()) simulator->idle(400e-9);
    std::atomic<std::uint32_t>& count = beats_[holder].count;
    const std::uint32_t first = count.fetch_add(0, std::memory_order_acq_rel);
    for (unsigned round = 0; first % 2 == 1 && count.load(std::memory_order_acquire) == first &&
                             lease.load(std::memory_order_acquire) != shared_;
         ++round) {
      beat();  // The holder may be waiting for this worker.
      back_off(round);
    }
  }

  Entry nothing_ = 0;  ///< The only entry, until there is a table.
  Address table_ = Address::of(&nothing_);
  std::uintptr_t index_mask_ = 0;
  Entry shared_ = 0;
  Entry own_ = kNever;
  bool is_present_ = false;
  bool is_wanted_ = true;
  unsigned worker_ = 0;
  std::span<Beat> beats_;
};

}  // namespace gclab::detail
