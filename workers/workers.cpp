#include <algorithm>
#include <atomic>

#include <sched.h>

#include <gclab/core/collector.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>
#include <gclab/workers/detail/trace.hpp>
#include <gclab/workers/detail/work_gang.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {
namespace {

bool fit_the_cpus(unsigned workers) { return workers <= allowed_cpus().size(); }

/// A spinning worker that has no CPU of its own only delays the one it waits for.
unsigned spin_rounds_for(unsigned workers) {
  return fit_the_cpus(workers) ? detail::HardwareAtomics::kSpinRounds : 0;
}

/// Workers beyond the number of CPUs start again from the first.
void pin(detail::WorkGang& gang, HeapContext& heap) {
  const Topology topology;
  const std::vector<unsigned> order = topology.placement_order();
  for (std::thread& thread : gang.threads()) {
    const unsigned cpu = order.empty() ? 0 : order[heap.pinned_cpus.size() % order.size()];
    if (order.empty() || !topology.pin(thread.native_handle(), cpu)) {
      heap.sizes.warnings.emplace_back("the workers could not all be pinned to CPUs");
      return;
    }
    heap.pinned_cpus.push_back(cpu);
  }
}

std::unique_ptr<Executor> make_executor(HeapContext& heap) {
  const unsigned threads = heap.sizes.parallel_gc_threads;
  const Flag<bool>& bind = heap.flags.get<WorkerFlags>().bind_to_cpus;
  const bool pinned = threads > 0 && (bind.given() ? *bind : heap.pin_workers && fit_the_cpus(threads));
  if (threads <= 1 && !pinned) return nullptr;
  auto gang = std::make_unique<detail::WorkGang>(detail::WorkGang::Options{
      .workers = threads, .caller_works = !pinned, .spin_rounds = spin_rounds_for(threads)});
  if (pinned) pin(*gang, heap);
  return gang;
}

}  // namespace

bool Worker::others_want_work() const { return trace_->others_want_work(*this); }

void Worker::balance() { trace_->balance(*this); }

Workers::Workers(HeapContext& heap)
    : Workers{std::max(1U, heap.sizes.parallel_gc_threads), make_executor(heap)} {}

Workers::Workers(unsigned count, std::unique_ptr<Executor> executor)
    : spin_rounds_{spin_rounds_for(count)}, executor_{std::move(executor)} {
  for (unsigned index = 0; index < count; ++index) workers_.push_back(std::make_unique<Worker>(index));
}

void Workers::run(Staff staff, FunctionRef<void(Worker&)> job) {
  const auto attend = [&](unsigned index) {
    Worker& worker = *workers_[index];
    unsigned cpu = 0;
    unsigned node = 0;
    if (getcpu(&cpu, &node) == 0) {
      worker.figures().cpu = cpu;
      worker.figures().node = node;
    }
    job(worker);
  };
  if (staff == Staff::kAll && executor_) {
    executor_->run(attend);
  } else {
    attend(0);
  }
}

void Workers::for_each(Staff staff, std::size_t tasks, TaskFunction run_task) {
  if (tasks == 0) return;
  std::atomic<std::size_t> next{0};
  run(staff, [&](Worker& worker) {
    const detail::Clock::time_point start = detail::Clock::now();
    // Relaxed: the counter only shares out numbers, and the executor orders the phases.
    for (std::size_t task = 0; (task = next.fetch_add(1, std::memory_order_relaxed)) < tasks;)
      run_task(worker, task);
    worker.figures().work_seconds += detail::seconds_between(start, detail::Clock::now());
  });
}

void Workers::trace(Staff staff, std::size_t root_tasks, TaskFunction scan_roots,
                    FunctionRef<void(Worker&)> drain) {
  if (root_tasks == 0) return;
  detail::Trace trace{std::span{workers_}.first(staffed(staff)), root_tasks, spin_rounds_};
  run(staff, [&](Worker& worker) { trace.take_part(worker, scan_roots, drain); });
}

std::vector<WorkerFigures> Workers::take_figures() {
  std::vector<WorkerFigures> figures;
  figures.reserve(workers_.size());
  for (const auto& worker : workers_) {
    figures.push_back(std::exchange(worker->figures(), {}));
    figures.back().overflow_pushes = worker->queue().take_overflow_count();
  }
  return figures;
}

}  // namespace gclab
