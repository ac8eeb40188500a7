// Turns what the agent observes into a recording, one interval at a time:
//
//   1. The births and stores go into the shadow heap, and every live object gets a path (shadow_heap.hpp).
//   2. Each change gets a moment among the births (timetable.hpp).
//   3. Births and changes are written in that order, with the loads that they need (registers.hpp).
//
// Its memory follows the live set and one interval.
#pragma once

#include <gclab/bench/recording/file/summary.hpp>
#include <gclab/bench/recording/script/registers.hpp>

namespace gclab::bench::recording {

/// Its members throw std::system_error if the file fails.
class Scriptwriter {
 public:
  /// `name` is for messages.
  Scriptwriter(std::FILE* file, std::string name) : file_{file, std::move(name)} {}

  /// Throws ConfigError past kMaxShapes.
  void add(Shape shape);
  void add(Interval interval);
  /// Makes the file whole.
  void finish(std::string java, int exit_status);

  const Summary& summary() const { return summary_; }

 private:
  std::vector<float> add_births(const Interval& interval);
  std::vector<Change> add_stores(const Interval& interval);
  void write(const Birth& birth, bool is_old);
  void write(const Change& change);
  void write_ending(Ending ending, std::uint64_t digest);

  BlockWriter file_;
  ScriptOutput output_{file_};
  Registers registers_{output_};
  std::vector<Shape> shapes_;
  ShadowHeap heap_{1};  ///< With an entry for null.
  Paths paths_;
  Identity last_stamp_ = 0;
  std::uint32_t intervals_ = 0;
  double weighted_resolutions_ = 0;
  Summary summary_;
};

}  // namespace gclab::bench::recording
