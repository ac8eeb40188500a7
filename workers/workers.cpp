#include <algorithm>
#include <atomic>

#include <gclab/core/base/spans.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/metered_executor.hpp>
#include <gclab/workers/detail/simulation/simulated_executor.hpp>
#include <gclab/workers/detail/trace.hpp>
#include <gclab/workers/detail/worker_plan.hpp>
#include <gclab/workers/worker_count.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {
namespace {

/// What a simulation that counts work takes one of for_each()'s tasks for.
constexpr unsigned kVisitsPerTask = 1024;

WorkerFigures take_figures_of(Worker& worker) {
  worker.figures().overflow_pushes = worker.queue().take_overflow_count();
  return std::exchange(worker.figures(), {});
}

void add_to(WorkerFigures& total, const WorkerFigures& more) {
  if (more.cpu) std::tie(total.cpu, total.node) = std::tie(more.cpu, more.node);
  total.objects += more.objects;
  total.bytes += more.bytes;
  total.traffic += more.traffic;
  total.steals += more.steals;
  total.remote_steals += more.remote_steals;
  total.steal_attempts += more.steal_attempts;
  total.overflow_pushes += more.overflow_pushes;
  total.work_seconds += more.work_seconds;
  total.steal_seconds += more.steal_seconds;
  total.termination_seconds += more.termination_seconds;
  total.locality.located += more.locality.located;
  total.locality.from_remote += more.locality.from_remote;
  total.locality.to_remote += more.locality.to_remote;
  total.timeline.insert(total.timeline.end(), more.timeline.begin(), more.timeline.end());
}

}  // namespace

bool Worker::others_want_work() const { return trace_->others_want_work(*this); }

void Worker::balance() { trace_->balance(*this); }

Workers::Workers(HeapContext& heap) : forced_{heap.forced}, clock_{&heap.clock} {
  const unsigned threads = heap.sizes.parallel_gc_threads;
  const bool simulates = heap.flags.get<WorkerFlags>().simulates();
  const bool fit = simulates || threads <= usable_cpu_count();
  const detail::WorkerPlan plan{heap.flags, heap.registry, heap.wiring.pin_workers && fit && threads > 0};
  hire(std::max(threads, 1U), [&](unsigned thief) { return plan.stealing({heap.flags, thief}); });

  const auto topology = [&]() -> const Topology& { return heap.placement->topology(); };
  const std::vector<unsigned> cpus = plan.cpus(simulates ? 0 : threads, topology, heap.warnings);
  cpus.empty() ? pinning_.emplace() : pinning_.emplace(cpus, topology(), heap.warnings);
  const bool may_spin = fit && std::ranges::count(cpus, cpus.empty() ? 0 : cpus.front()) <= 1;
  // A holder that has no CPU would keep the others waiting.
  if (may_spin && threads > 1) allow_leases(heap.memory.whole());
  termination_ = plan.termination({heap.flags, may_spin});
  if (threads > 0)
    executor_ =
        plan.executor({heap.flags, threads, may_spin, *pinning_, heap.warnings, /*concurrent=*/false, &heap});
  simulated_ = dynamic_cast<detail::SimulatedExecutor*>(executor_.get());
  heap.wiring.reporters.emplace_back(
      [this](MemoryReport& obtained) { obtained.pinned_cpus = pinning_->obtained(); });
}

Workers::Workers(HeapContext& heap, Concurrent /*concurrent*/)
    : forced_{heap.forced}, pinning_{std::in_place} {
  const unsigned threads = std::max(heap.sizes.conc_gc_threads, 1U);
  const auto& stealing = heap.registry.find<StealPolicy>(*heap.flags.get<WorkerFlags>().steal_policy);
  hire(threads, [&](unsigned thief) { return stealing.make({heap.flags, thief}); });
  termination_ = heap.registry.find<TerminationPolicy>("park").make({heap.flags, /*may_spin=*/false});
  if (threads == 1) return;
  executor_ = std::make_unique<detail::MeteredExecutor>(
      detail::make_work_gang(
          {heap.flags, threads, /*may_spin=*/false, *pinning_, heap.warnings, /*concurrent=*/true}),
      helpers_cpu_seconds_);
}

Workers::Workers(unsigned count, std::unique_ptr<Executor> executor, MakeStealPolicy stealing,
                 std::unique_ptr<TerminationPolicy> termination)
    : forced_{ForcedPaths::none()}, termination_{std::move(termination)}, executor_{std::move(executor)} {
  hire(count, stealing);
}

void Workers::allow_leases(Span heap) {
  using detail::Leases;
  const Span covered = enclosing(heap, Leases::kStretch);
  const auto entries_for = [](std::size_t bytes) {
    return Bytes{bytes / Leases::kStretch.count * sizeof(Leases::Entry)};
  };
  lease_table_ = detail::Mapping::zeroed(entries_for(covered.size().count), 0_B, "the workers' leases");
  beats_ = std::vector<Leases::Beat>(size());
  for (const auto& worker : workers_)
    worker->leases_.set_up(lease_table_.span().start - entries_for(covered.start.bits), beats_,
                           worker->index());
}

void Workers::hire(unsigned count, MakeStealPolicy stealing) {
  for (unsigned index = 0; index < count; ++index)
    workers_.push_back(std::make_unique<Worker>(index, stealing(index)));
  active_ = count;
}

void Workers::begin(CollectionScope& collection) {
  if (std::exchange(in_collection_, true) || !collection.event().workers.empty()) return;
  for (const auto& worker : std::span{workers_}.first(active_)) take_figures_of(*worker);
  executor_seconds_ = 0;

  const Pause& pause = collection.pause();
  clock_ = &pause.heap().clock;
  keeps_timelines_ = pause.heap().wiring.record_timelines;

  const WorkerFlags& flags = pause.heap().flags.get<WorkerFlags>();
  if (!*flags.dynamic_count) return;
  const HeapUsage& usage = collection.usage_before();
  active_ = dynamic_worker_count(size(), std::exchange(has_begun_, true) ? active_ : 0, pause.mutator_count(),
                                 (usage.young_capacity() + usage.old_capacity()) / *flags.heap_per_worker);
}

void Workers::end(CollectionScope& collection) {
  std::vector<WorkerFigures>& totals = collection.event().workers;
  totals.resize(std::max<std::size_t>(totals.size(), active_));
  for (unsigned index = 0; index < active_; ++index) add_to(totals[index], take_figures_of(*workers_[index]));
  collection.event().executor_seconds += std::exchange(executor_seconds_, 0);
  if (simulated_ != nullptr) simulated_->report(collection.event());
  in_collection_ = false;
}

std::vector<WorkerFigures> Workers::take_figures() {
  std::vector<WorkerFigures> figures;
  figures.reserve(active_);
  for (const auto& worker : std::span{workers_}.first(active_)) figures.push_back(take_figures_of(*worker));
  return figures;
}

void Workers::for_each(Phase phase, std::size_t tasks, TaskFunction run_task) {
  alignas(64) std::atomic<std::size_t> next{0};
  const auto claim = [&](unsigned visits) {
    detail::take_turn(visits);
    note_shared_write(&next, "the next task's number");
    // Relaxed: the counter only shares out numbers, and the executor orders the phases.
    return next.fetch_add(1, std::memory_order_relaxed);
  };
  const auto run_tasks = [&](unsigned index, std::size_t count) {
    Worker& worker = *workers_[index];
    detail::Timesheet timesheet = clock_in(worker, phase);
    for (std::size_t task = count > 0 ? claim(0) : tasks;
         task<tasks; task = --count> 0 ? claim(kVisitsPerTask) : tasks)
      run_task(worker, task);
    timesheet.charge(WorkerState::kWork);
  };
  run(phase, {staffed(phase), tasks, run_tasks, [&](unsigned index) { run_tasks(index, tasks); }});
}

void Workers::trace(Phase phase, std::size_t root_tasks, TaskFunction scan_roots,
                    FunctionRef<void(Worker&)> drain) {
  detail::Trace trace{std::span{workers_}.first(staffed(phase)),
                      *termination_,
                      root_tasks,
                      scan_roots,
                      drain,
                      forced_,
                      phase.overflow,
                      ++traces_};
  const auto run_tasks = [&](unsigned index, std::size_t count) {
    detail::Timesheet timesheet = clock_in(*workers_[index], phase);
    trace.run_tasks(*workers_[index], timesheet, count);
  };
  const auto finish = [&](unsigned index) {
    detail::Timesheet timesheet = clock_in(*workers_[index], phase);
    trace.finish(*workers_[index], timesheet);
  };
  run(phase, {staffed(phase), trace.claims(), run_tasks, finish});
}

detail::Timesheet Workers::clock_in(Worker& worker, Phase phase) const {
  forced_.delay(RaceWindow::kArrival);
  if (const std::optional<Whereabouts> here = whereabouts()) {
    worker.figures_.cpu = here->cpu;
    worker.figures_.node = here->node;
    worker.node_.store(here->node, std::memory_order_relaxed);
  }
  return {worker.figures_, phase.name, *clock_, keeps_timelines_};
}

void Workers::run(Phase phase, const Job& job) {
  if (job.tasks == 0) return;
  const bool is_parallel = phase.staff == Staff::kAll && executor_;
  if (!is_parallel && simulated_ == nullptr) return job.finish(0);
  const double start = clock_->seconds();
  if (simulated_ == nullptr) {
    executor_->run(job);
  } else {
    simulated_->run(job, {phase.name, is_parallel}, [&] {
      double seconds = 0;
      for (const auto& worker : workers_) seconds += worker->figures_.work_seconds;
      return seconds;
    });
  }
  if (is_parallel) executor_seconds_ += clock_->seconds() - start;
}

}  // namespace gclab
