#include <algorithm>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/simulation/simulated_executor.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::detail {
namespace {

/// After so long every worker is asleep, and a longer gap would only cost the clocks precision.
constexpr double kLongestGapSeconds = 0.01;

HeapContext& heap_of(const Executor::Setup& setup) {
  if (setup.heap == nullptr) throw ConfigError{"the simulated executor needs a heap, whose clock it moves"};
  return *setup.heap;
}

/// On a machine that hwloc describes, workers go where they would be pinned.
std::vector<Whereabouts> places_on(HeapContext& heap, unsigned workers) {
  const Topology& topology = heap.placement->topology();
  if (topology.is_this_machine()) return {};
  const WorkerPlan plan{heap.flags, heap.registry, /*pin_by_default=*/true};
  const std::vector<unsigned> cpus = plan.cpus(
      workers, [&]() -> const Topology& { return topology; }, heap.warnings);
  std::vector<Whereabouts> places;
  for (unsigned worker = 0; worker < workers; ++worker) {
    const auto& all = topology.cpus();
    const Topology::Cpu& cpu = cpus.empty() ? all[worker % all.size()]
                                            : *std::ranges::find(all, cpus[worker], &Topology::Cpu::number);
    places.push_back({cpu.number, cpu.home_node});
  }
  return places;
}

}  // namespace

SimulatedExecutor::SimulatedExecutor(const Setup& setup)
    : clock_{heap_of(setup).clock},
      serving_{setup.workers - 1},
      scheduler_{setup.flags.get<SimulationFlags>(), setup.workers,
                 [this](unsigned worker) {
                   gang_.serve(worker);
                   --serving_;
                 },
                 places_on(*setup.heap, setup.workers)} {
  clock_.simulate(/*counts_work=*/*setup.flags.get<SimulationFlags>().seed != 0);
}

SimulatedExecutor::~SimulatedExecutor() {
  scheduler_.run(0, [this] {
    gang_.dismiss();
    for (unsigned round = 0; serving_ > 0; ++round) back_off(round);
  });
}

void SimulatedExecutor::run(const Job& job) {
  const HeapClock::Halt halt{clock_};
  const double gap = clock_.seconds() - last_end_;
  // Between pauses the clock is real, and a schedule that is to be repeated must not depend on it.
  const bool is_new_pause = clock_.counts_work() && gap > 0;
  const double seconds = scheduler_.run(is_new_pause ? kLongestGapSeconds : std::min(gap, kLongestGapSeconds),
                                        [&] { job.workers == 1 ? job.finish(0) : gang_.run(job); });
  clock_.advance(seconds);
  last_end_ = clock_.seconds();
}

void SimulatedExecutor::run(const Job& job, PhaseFigures phase, FunctionRef<double()> work_seconds) {
  const HeapClock::Halt halt{clock_};
  const double start = clock_.seconds();
  const double work_before = work_seconds();
  run(job);
  phase.seconds = clock_.seconds() - start;
  phase.work_seconds = work_seconds() - work_before;
  add_to(phases_, phase);
}

void SimulatedExecutor::report(CollectionEvent& collection) {
  const HeapClock::Halt halt{clock_};
  for (const PhaseFigures& phase : std::exchange(phases_, {})) add_to(collection.phases, phase);
  for (const Contention& line : scheduler_.take_contention()) add_to(collection.contention, line);
}

std::unique_ptr<Executor> make_simulated_executor(const Executor::Setup& setup) {
  return std::make_unique<SimulatedExecutor>(setup);
}

}  // namespace gclab::detail
