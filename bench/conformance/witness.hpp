// How a running case is heard from outside: that it is getting on, and that it has failed.
#pragma once

#include <cstdlib>
#include <functional>
#include <mutex>
#include <string>

#include <gclab/core/events/metrics.hpp>

namespace gclab::bench::conformance {

/// It may lie in memory that two processes share.
struct Progress {
  Counter heartbeat;  ///< Of the mutators only: collecting for ever is no progress.
  Counter objects;
  Counter collections;
  Counter comparisons;
  Counter background_threads;
  Counter phases;
};

class Witness {
 public:
  /// `report_and_exit` must end the process: a heap that is broken cannot be shut down.
  Witness(Progress& figures, std::function<void(const std::string&)> report_and_exit)
      : progress{figures}, report_and_exit_{std::move(report_and_exit)} {}

  /// Any thread may call it. Only the first is heard.
  [[noreturn, gnu::noinline]] void fail(const std::string& report) {
    first_.lock();
    report_and_exit_(report);
    std::abort();
  }

  Progress& progress;

 private:
  std::function<void(const std::string&)> report_and_exit_;
  std::mutex first_;
};

}  // namespace gclab::bench::conformance
