// What it costs simulated workers to share a cache line or a lock.
//
// A line is with one writer at a time, so each transfer books a stretch of the line's own time, and waits for
// one that is free. Workers come in turns and not strictly in the order of their clocks. So a use counts as a
// transfer for each write that others have made since the worker's last turn, and no more.
#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

class SharedLines {
 public:
  struct Use {
    const void* address;
    const char* name;
    bool writes;
    double transfer_seconds;
    double held_seconds = 0;  ///< The worker has spent these already, and kept the others out meanwhile.
  };

  explicit SharedLines(Bytes line_size) : line_size_{line_size} {}

  /// Returns the time that the worker loses. `turn` tells one of its turns from the next.
  double charge(const Use& use, unsigned worker, std::uint64_t turn, double at);

  /// No use will come before that time.
  void set_horizon(double seconds) { horizon_ = seconds; }
  /// Between jobs, when no worker is taken to have any line.
  void forget() { lines_.clear(); }
  std::vector<Contention> take_contention() { return std::exchange(contention_, {}); }

 private:
  struct Visitor {
    std::uint64_t writes_seen = 0;
    std::uint64_t turn = 0;
    std::uint64_t transfers_due = 1;
  };
  struct Line {
    explicit Line(std::pmr::memory_resource* pool) : visitors{pool}, booked{pool} {}

    std::uint64_t writes = 0;
    bool is_read_elsewhere = false;  ///< Since the last write.
    std::pmr::unordered_map<unsigned, Visitor> visitors;
    std::pmr::map<double, double> booked;  ///< From start to end. They do not overlap.
  };

  static bool needs_transfer(Line& line, bool writes, unsigned worker, std::uint64_t turn);
  /// Returns the start of the first stretch that is free.
  double book(Line& line, double at, double seconds) const;

  Bytes line_size_;
  /// Left to malloc, the many small blocks would slow the serial code that is timed between jobs.
  std::pmr::unsynchronized_pool_resource pool_;
  std::pmr::unordered_map<std::uintptr_t, Line> lines_{&pool_};
  std::vector<Contention> contention_;
  double horizon_ = 0;
};

}  // namespace gclab::detail
