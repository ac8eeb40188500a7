// A heap whose policies go by a clock on which every collection, and every stretch between two, takes as long
// as the test says. A background thread's pauses take no time on it, since they come when they will.
#pragma once

#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {

struct Pace {
  double run_ms;
  double pause_ms;
  double now = 0;
  bool in_collection = false;

  double read() { return now += (std::exchange(in_collection, !in_collection) ? pause_ms : run_ms) / 1000; }
};

class PacedHeap : public Pace, public TestHeap {
 public:
  PacedHeap(const std::string& flags, const Pace& pace)
      : Pace{pace}, TestHeap{flags, {.policy_clock = [this, mutator = std::this_thread::get_id()] {
                               return std::this_thread::get_id() == mutator ? read() : now;
                             }}} {}

  /// Makes garbage until eden has filled so many times. Under CMS no cycle may be running.
  void fill_eden(std::size_t times = 1) {
    for (const std::size_t wanted = recorder().pauses.size() + times; recorder().pauses.size() < wanted;)
      new_blob(16_KiB);
  }
  Bytes eden() { return space(SpaceRole::kEden).range.size(); }
};

/// Makes every pair adaptive, and keeps CMS from starting cycles.
inline const std::string kAdaptive =
    "-XX:+ForceAdaptiveSizePolicy -XX:CMSInitiatingOccupancyFraction=100 -XX:CMSWaitDuration=0 "
    "-XX:NewRatio=2 ";

}  // namespace gclab::test
