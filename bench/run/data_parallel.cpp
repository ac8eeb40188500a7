#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <gclab/bench/run/data_parallel.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench {

std::shared_ptr<void> lift_tbb_thread_limit() {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, kMaxWorkers);
}

void for_ranges(std::size_t count, [[maybe_unused]] std::size_t grain,
                FunctionRef<void(std::size_t, std::size_t)> body) {
#if defined(GCLAB_TSAN)
  body(0, count);  // It would take oneTBB's own ordering for races.
#else
  tbb::parallel_for(tbb::blocked_range<std::size_t>{0, count, grain},
                    [&](const auto& range) { body(range.begin(), range.end()); });
#endif
}

}  // namespace gclab::bench
