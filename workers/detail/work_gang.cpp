#include <system_error>

#include <fmt/core.h>
#include <pthread.h>

#include <gclab/core/errors.hpp>
#include <gclab/workers/detail/work_gang.hpp>

namespace gclab::detail {

WorkGang::WorkGang(const Options& options) : options_{options} {
  for (unsigned worker = options.caller_works ? 1 : 0; worker < options.workers; ++worker) {
    try {
      threads_.emplace_back([this, worker] { serve(worker); });
    } catch (const std::system_error& error) {
      dismiss();
      throw ConfigError{
          fmt::format("Cannot create worker GC thread {} of {}: {}; lower -XX:ParallelGCThreads", worker + 1,
                      options.workers, error.what())};
    }
    pthread_setname_np(threads_.back().native_handle(), fmt::format("gclab-gc-{}", worker).c_str());
  }
}

void WorkGang::run(FunctionRef<void(unsigned)> job) {
  job_ = &job;
  attendance_.open();
  if (options_.caller_works) attend(0);
  // A caller that only waits has no CPU of its own to spin on.
  attendance_.await_all_left(options_.caller_works ? options_.spin_rounds : 0);
}

void WorkGang::serve(unsigned worker) {
  for (std::uint32_t heard = 0;;) {
    heard = attendance_.await_call(heard, options_.spin_rounds);
    if (dismissed_.load(std::memory_order_relaxed)) return;  // Ordered by the call.
    attend(worker);
  }
}

void WorkGang::attend(unsigned worker) {
  if (!attendance_.try_enter()) return;
  (*job_)(worker);
  attendance_.leave();
}

void WorkGang::dismiss() {
  dismissed_.store(true, std::memory_order_relaxed);
  attendance_.call();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace gclab::detail
