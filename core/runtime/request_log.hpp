// When each request of one mutator started and ended, for `gclab run` to report as latency.
//
//   log.reserve(count);  // In the workload's constructor.
//   log.begin();
//   for (int i = 0; i < count; ++i) {
//     serve(i);
//     log.end();
//   }
//
// Invariant: only touch() allocates or touches new memory, and none of it is in the managed heap. `gclab run`
// calls it before the window opens, once it has seen that all the mutators' logs fit.
#pragma once

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/heap_clock.hpp>

namespace gclab {

/// For one thread at a time. Aligned so that no two mutators' logs share a cache line.
class alignas(64) RequestLog {
 public:
  /// Nanoseconds on a clock that all threads share.
  struct Request {
    std::int64_t start;
    std::int64_t end;
  };

  /// One that is not enabled takes no memory and reads no clock. It keeps step with a heap's, if given.
  explicit RequestLog(bool enabled, const detail::HeapClock* clock = nullptr)
      : clock_{clock}, enabled_{enabled} {}

  /// Asks for room for that many more requests.
  void reserve(std::size_t count) {
    if (enabled_) reserved_ += count;
  }

  std::size_t reserved() const { return reserved_; }

  /// Makes the room that was asked for.
  void touch() { requests_.resize(reserved_); }

  /// A request starts now. Needed for the first, and for any that does not follow straight on the last.
  void begin() {
    if (enabled_) start_ = now();
  }

  /// The request ends now, and the next one starts. Throws ConfigError if it has no room or no start.
  void end() {
    if (!enabled_) return;
    if (count_ == requests_.size() || start_ == kNotBegun) [[unlikely]] {
      if (count_ == reserved_ || start_ == kNotBegun)
        throw ConfigError{"a workload must reserve() room for all its requests, and begin() the first"};
      touch();
    }
    const std::int64_t time = now();
    requests_[count_++] = {std::exchange(start_, time), time};
  }

  /// Those that ended, in order.
  std::vector<Request> take() && {
    requests_.resize(std::exchange(count_, 0));
    return std::move(requests_);
  }

 private:
  static constexpr std::int64_t kNotBegun = -1;

  std::int64_t now() const {
    const auto lag = static_cast<std::int64_t>(clock_ != nullptr ? clock_->lag() * 1e9 : 0);
    return std::chrono::nanoseconds{detail::Clock::now().time_since_epoch()}.count() - lag;
  }

  const detail::HeapClock* clock_;
  std::vector<Request> requests_;
  std::size_t reserved_ = 0;
  std::size_t count_ = 0;
  std::int64_t start_ = kNotBegun;
  bool enabled_;
};

}  // namespace gclab
