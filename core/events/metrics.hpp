// A collector's own counters and timers. Results, traces and reports show whatever is declared here.
//
//   Counter& slow_paths_ = heap.metrics.counter("barrier_slow_paths");
//   Timer& sweeping_ = heap.metrics.timer("sweeping");
//   slow_paths_.add();
//   const Timer::Scope timed{sweeping_};
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/os/stopwatch.hpp>

namespace gclab {

/// Only grows. Any thread may add to it: threads take its cache lines in turn, so they seldom share one.
class GCLAB_API Counter {
 public:
  void add(std::uint64_t amount = 1);
  std::uint64_t total() const;

 private:
  struct alignas(64) Shard {
    std::atomic<std::uint64_t> sum{0};  ///< Relaxed: it publishes nothing.
  };
  std::array<Shard, 32> shards_;
};

/// Sums the wall time of its scopes, over all threads.
class Timer {
 public:
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Timer& timer) : timer_{timer} {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { timer_.nanoseconds_.add((detail::Clock::now() - start_) / std::chrono::nanoseconds{1}); }

   private:
    Timer& timer_;
    detail::Clock::time_point start_ = detail::Clock::now();
  };

  double seconds() const { return static_cast<double>(nanoseconds_.total()) / 1e9; }

 private:
  Counter nanoseconds_;
};

struct Metric {
  std::string name;
  std::string unit;
  double value = 0;
};

/// Any thread may use it. What it hands out lasts as long as the heap.
class GCLAB_API Metrics {
 public:
  /// A name is a small letter and then small letters, digits and underscores, 64 in all at most. A unit is up
  /// to 32 printable ASCII characters. Both throw ConfigError for any other, or for a name that is taken.
  Counter& counter(std::string_view name, std::string_view unit = "count");
  Timer& timer(std::string_view name);

  /// In the order of their declaration.
  std::vector<Metric> read() const;

 private:
  struct Declared {
    std::string name;
    std::string unit;
    std::variant<Counter, Timer> figure;
  };

  template <class Figure>
  Figure& declare(std::string_view name, std::string_view unit);

  mutable std::mutex mutex_;
  std::deque<Declared> declared_;
};

}  // namespace gclab
