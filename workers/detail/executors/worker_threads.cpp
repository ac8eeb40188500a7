#include <future>
#include <system_error>

#include <fmt/format.h>
#include <pthread.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/workers/detail/executors/worker_threads.hpp>
#include <gclab/workers/pinning.hpp>

namespace gclab::detail {

std::string worker_thread_name(unsigned worker, bool concurrent) {
  return fmt::format("gclab-{}-{}", concurrent ? "conc" : "gc", worker);
}

WorkerThreads::WorkerThreads(const Executor::Setup& setup, unsigned first,
                             const std::function<void(unsigned)>& serve, std::function<void()> dismiss)
    : dismiss_{std::move(dismiss)} {
  std::vector<std::future<void>> settled;
  for (unsigned worker = first; worker < setup.workers; ++worker) {
    std::promise<void> settling;
    settled.push_back(settling.get_future());
    try {
      threads_.emplace_back([&pinning = setup.pinning, serve, worker,
                             name = worker_thread_name(worker, setup.concurrent),
                             done = std::move(settling)]() mutable {
        pthread_setname_np(pthread_self(), name.c_str());
        pinning.pin(worker);
        done.set_value();
        serve(worker);
      });
    } catch (const std::system_error& error) {
      dismiss_();
      throw ConfigError{fmt::format("Cannot create worker GC thread {} of {}: {}; lower -XX:{}GCThreads",
                                    worker + 1, setup.workers, error.what(),
                                    setup.concurrent ? "Conc" : "Parallel")};
    }
  }
  for (const std::future<void>& thread : settled) thread.wait();
}

}  // namespace gclab::detail
