#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include <gclab/core/errors.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::detail {
namespace {

PinPolicy::Factory pin_policy(WorkerFlags& flags, const Catalogue& catalogue, bool pin_by_default) {
  if (!flags.pin_policy.given())
    flags.pin_policy.derive(flags.bind_to_cpus.request().value_or(pin_by_default) ? "compact" : "none");
  const std::string& name = *flags.pin_policy;
  if (std::isdigit(static_cast<unsigned char>(name[0])) == 0) return catalogue.find<PinPolicy>(name);
  if (auto cpus = parse_cpu_list(name)) return [list = std::move(*cpus)](const Topology&) { return list; };
  throw ConfigError{fmt::format(
      R"(GCPinPolicy "{}" is no list of CPUs such as 0,2,4-7; give each at most once, and below {})", name,
      kMaxCpus)};
}

void check_present(const std::vector<unsigned>& cpus, const Topology& topology) {
  std::vector<unsigned> present;
  for (const Topology::Cpu& cpu : topology.cpus()) present.push_back(cpu.number);
  std::ranges::sort(present);
  for (const unsigned cpu : cpus) {
    if (std::ranges::binary_search(present, cpu)) continue;
    throw ConfigError{
        fmt::format("GCPinPolicy names CPU {}, but the usable CPUs are {}", cpu, format_cpu_list(present))};
  }
}

}  // namespace

WorkerPlan::WorkerPlan(WorkerFlags& flags, const Catalogue& catalogue, bool pin_by_default)
    : executor{catalogue.find<Executor>(*flags.executor)},
      stealing{catalogue.find<StealPolicy>(*flags.steal_policy)},
      termination{catalogue.find<TerminationPolicy>(*flags.termination_policy)},
      pinning{pin_policy(flags, catalogue, pin_by_default)} {}

std::vector<unsigned> WorkerPlan::cpus(unsigned workers, FunctionRef<const Topology&()> topology,
                                       Warnings& warnings) const {
  if (!pinning || workers == 0) return {};
  const std::vector<unsigned> order = pinning(topology());
  if (order.empty()) return {};
  check_present(order, topology());
  if (workers > order.size()) {
    warnings.add(fmt::format("{} workers are pinned to only {} CPU{}; lower -XX:ParallelGCThreads", workers,
                             order.size(), order.size() == 1 ? "" : "s"));
  }
  std::vector<unsigned> by_worker;
  for (unsigned worker = 0; worker < workers; ++worker) by_worker.push_back(order[worker % order.size()]);
  return by_worker;
}

}  // namespace gclab::detail
