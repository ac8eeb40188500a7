// How a background thread is woken, and how a mutator waits for the cycle that it asked for. Any thread.
//
// A request is served by a cycle that begins after it, or by a full collection.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace gclab {

class CycleRequests {
 public:
  void request() {
    change([this] { wanted_ = begun_ + 1; });
  }
  bool pending() const {
    const std::scoped_lock lock{mutex_};
    return wanted_ > begun_;
  }
  /// Pending, or being served.
  bool awaited() const {
    const std::scoped_lock lock{mutex_};
    return wanted_ > finished_;
  }
  void await_served() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this, wanted = wanted_] { return finished_ >= wanted; });
  }

  void note_begun() {
    const std::scoped_lock lock{mutex_};
    ++begun_;
  }
  void note_finished() {
    change([this] { finished_ = begun_; });
  }

  void wake() {
    change([this] { woken_ = true; });
  }
  /// Returns at once if there was a wake() since the last call.
  void sleep(const std::stop_token& ending, std::chrono::milliseconds longest) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, ending, longest, [this] { return woken_ || wanted_ > begun_; });
    woken_ = false;
  }

 private:
  template <class Change>
  void change(Change apply) {
    const std::scoped_lock lock{mutex_};
    apply();
    changed_.notify_all();
  }

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t wanted_ = 0;
  std::uint64_t begun_ = 0;
  std::uint64_t finished_ = 0;
  bool woken_ = false;
};

}  // namespace gclab
