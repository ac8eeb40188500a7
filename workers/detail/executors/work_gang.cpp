// The default executor: a gang on threads of its own.
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/gang.hpp>
#include <gclab/workers/detail/executors/worker_threads.hpp>
#include <gclab/workers/pinning.hpp>

namespace gclab::detail {
namespace {

class WorkGang final : public Executor {
 public:
  /// The caller is worker 0, unless the workers are pinned: the embedder's thread never is.
  explicit WorkGang(const Setup& setup)
      : gang_{/*caller_works=*/!setup.pinning.wanted(), setup.may_spin},
        threads_{setup, setup.pinning.wanted() ? 0U : 1U, [this](unsigned worker) { gang_.serve(worker); },
                 [this] { gang_.dismiss(); }} {}

  void run(const Job& job) override { gang_.run(job); }

 private:
  Gang gang_;
  WorkerThreads threads_;
};

}  // namespace

std::unique_ptr<Executor> make_work_gang(const Executor::Setup& setup) {
  return std::make_unique<WorkGang>(setup);
}

}  // namespace gclab::detail
