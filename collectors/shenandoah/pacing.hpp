// When a cycle is due, and how long a mutator waits for one. Any thread.
//
//   trigger   The free memory would last no longer than a cycle takes, at the measured rate of allocation.
//   pacing    During a cycle, what is left is spread over the time that is left.
//   stall     With nothing left, a mutator waits for that cycle, and then for a collection of the whole heap.
//
// A mutator that gives up on that gets a pause.
#pragma once

#include <condition_variable>

#include "regions.hpp"
#include "shenandoah_flags.hpp"

namespace gclab::shenandoah {

class Pacing {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;

  Pacing(HeapContext& heap, Regions& regions)
      : flags_{heap.flags.get<ShenandoahFlags>()}, regions_{regions} {}

  /// For collections of the whole heap. It also wakes the background thread.
  CycleRequests& requests() { return requests_; }

  // For mutators.

  /// Of new regions. Returns when the mutator should go on, unless that is now.
  std::optional<Time> note_taken(Bytes size);
  void pace(Time until);

  class Stall {
   public:
    explicit Stall(Pacing& pacing);
    /// Ask before each try: nothing that the background thread could do is left undone.
    bool is_hopeless();
    void await_progress();

   private:
    Pacing& pacing_;
    Time deadline_;
    std::uint64_t cycles_at_start_;
    std::uint64_t progress_seen_ = 0;
    bool has_requested_ = false;
  };

  // For the collector.

  /// Relaxed: a wake() follows.
  bool is_due() const { return is_due_.load(std::memory_order_relaxed); }
  /// What the mutators would allocate during a cycle, at a cautious guess.
  Bytes need() const;
  void note_start();
  void expect_mixed(bool next_is_mixed) {
    const std::scoped_lock lock{mutex_};
    is_mixed_ = next_is_mixed;
  }
  /// Memory has been freed, or a request served.
  void note_progress();
  /// `is_typical`: it ran beside the mutators throughout. `next_is_mixed`: old regions wait for the next one.
  void note_end(bool is_typical, bool next_is_mixed);

 private:
  static double seconds(Clock::duration duration) { return std::chrono::duration<double>{duration}.count(); }

  // Under the lock.
  const DecayingAverage& length() const;
  Bytes cautious_need() const;
  void measure_rate(Bytes size, Time now, const Regions::Census& census);
  bool must_start(const Regions::Census& census) const;
  void make_due(Time now);
  std::optional<Time> ration(Bytes size, Time now, const Regions::Census& census);

  const ShenandoahFlags& flags_;
  Regions& regions_;
  CycleRequests requests_;

  mutable std::mutex mutex_;
  std::condition_variable progressed_;
  std::uint64_t progress_ = 0;
  std::uint64_t cycles_ = 0;  ///< That have ended.

  std::atomic<bool> is_due_{false};  ///< Or under way.
  Time due_since_;
  Time rationed_until_;
  bool has_waited_ = false;       ///< A mutator has, for this cycle.
  unsigned futile_requests_ = 0;  ///< By stalled mutators, since a cycle last left much room.
  bool is_mixed_ = false;         ///< This cycle is, or else the next.

  DecayingAverage rate_{20, 1, 5};  ///< In bytes a second, between cycles.
  Time sample_start_ = Clock::now();
  Bytes sampled_;
  std::array<DecayingAverage, 2> lengths_{DecayingAverage{30, 1, 3},
                                          DecayingAverage{50, 1, 2}};  ///< Young, mixed.
  double caution_ = 1.2;
  Bytes taken_since_end_;
};

}  // namespace gclab::shenandoah
