// A named thread that runs jobs in the order given. It starts with the first and drains on destruction.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include <pthread.h>

namespace gclab::detail {

template <class Result>
class ServiceThread {
 public:
  explicit ServiceThread(const char* name) : name_{name} {}

  std::future<Result> post(std::packaged_task<Result()> job) {
    std::future<Result> result = job.get_future();
    const std::scoped_lock lock{mutex_};
    if (!thread_.joinable()) thread_ = std::jthread{[this](const std::stop_token& stop) { serve(stop); }};
    jobs_.push_back(std::move(job));
    posted_.notify_one();
    return result;
  }

 private:
  void serve(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), name_);
    std::unique_lock lock{mutex_};
    while (posted_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      {
        std::packaged_task<Result()> job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        job();
      }
      lock.lock();
    }
  }

  const char* name_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::packaged_task<Result()>> jobs_;
  std::jthread thread_;
};

}  // namespace gclab::detail
