// When LXR traces, and when memory is too short to leave work to the background thread. For pauses.
#pragma once

#include "parts.hpp"

namespace gclab::lxr {

class Policy {
 public:
  explicit Policy(const Parts& parts) : heap_{parts.heap}, flags_{parts.flags} {}

  /// The heap should grow, if it can.
  bool is_tight() const { return has_less_free_than(kTightFraction); }
  /// The mutators would be back before the background thread has freed much.
  bool is_short() const { return has_less_free_than(kShortFraction); }

  /// What counting has left since the last trace may all be garbage. And the next should end before the heap
  /// is tight, unless there is next to nothing to gain.
  bool wants_trace() const {
    const LineHeap::Census census = heap_.census();
    const Bytes wastage = reclaimed_to_ - traced_to_;
    const Bytes needed = used_during_trace_.padded_bytes() + census.capacity / kTightFraction;
    return wastage >= census.capacity * *flags_.wastage / 100 ||
           (census.available() < needed && wastage >= census.available() / 16);
  }
  /// The most that a concurrent trace may leave to evacuate.
  Bytes evacuation_limit() const {
    const LineHeap::Census census = heap_.census();
    return std::min(census.capacity / kEvacuatedFraction, census.available() / 2);
  }
  /// What one pause evacuates of that, unless memory is short. Each step reads all remembered slots.
  Bytes evacuation_step() const {
    return std::max(*flags_.survivor_limit / 2, heap_.census().capacity / kStepFraction);
  }

  /// What the old objects take up.
  Bytes occupied() const {
    const LineHeap::Census census = heap_.census();
    return census.live + census.scattered();
  }
  /// An evacuation has lowered that, though no garbage has gone.
  void note_evacuated(Bytes occupied_before) {
    const Bytes gain = std::min(traced_to_, occupied_before - std::min(occupied_before, occupied()));
    reclaimed_to_ -= gain;
    traced_to_ -= gain;
  }
  /// The Reclaimer has no work left.
  void note_reclaimed() {
    reclaimed_to_ = occupied();
    traced_to_ = std::exchange(awaits_sweep_, false) ? reclaimed_to_ : std::min(traced_to_, reclaimed_to_);
  }
  void note_traced() { awaits_sweep_ = true; }

  // Around a concurrent trace. One that was cut short would have used more.

  void note_start() { available_at_start_ = heap_.census().available(); }
  void note_end(bool was_cut_short) {
    const Bytes used = available_at_start_ - std::min(available_at_start_, heap_.census().available());
    used_during_trace_.add(was_cut_short ? used * 2 : used);
  }

 private:
  // Of the heap.
  static constexpr std::size_t kTightFraction = 4;
  static constexpr std::size_t kShortFraction = 8;
  static constexpr std::size_t kEvacuatedFraction = 8;
  static constexpr std::size_t kStepFraction = 24;

  bool has_less_free_than(std::size_t fraction) const {
    const LineHeap::Census census = heap_.census();
    return census.available() < census.capacity / fraction;
  }

  const LineHeap& heap_;
  const LxrFlags& flags_;
  Bytes reclaimed_to_;  ///< What the old objects took up when the Reclaimer had last finished.
  Bytes traced_to_;     ///< The least of that since the last trace.
  bool awaits_sweep_ = false;
  Bytes available_at_start_;
  DecayingAverage used_during_trace_{/*weight_percent=*/50, /*padding=*/1};
};

}  // namespace gclab::lxr
