#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::detail {
namespace {

class ListedCpus final : public PinPolicy {
 public:
  explicit ListedCpus(std::vector<unsigned> cpus) : cpus_{std::move(cpus)} {}
  std::vector<unsigned> order(const Topology& /*topology*/) const override { return cpus_; }

 private:
  std::vector<unsigned> cpus_;
};

std::unique_ptr<PinPolicy> pin_policy(FlagSet& all_flags, const Registry& registry, bool pin_by_default) {
  WorkerFlags& flags = all_flags.get<WorkerFlags>();
  if (!flags.pin_policy.given())
    flags.pin_policy.derive(flags.bind_to_cpus.request().value_or(pin_by_default) ? "compact" : "none");
  const std::string& name = *flags.pin_policy;
  if (equal_ignoring_case(name, "none")) return nullptr;
  if (std::isdigit(static_cast<unsigned char>(name[0])) == 0)
    return registry.find<PinPolicy>(name).make({all_flags});
  if (auto cpus = parse_cpu_list(name)) return std::make_unique<ListedCpus>(std::move(*cpus));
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

WorkerPlan::WorkerPlan(FlagSet& flags, const Registry& registry, bool pin_by_default)
    : executor{registry.find<Executor>(*flags.get<WorkerFlags>().executor).make},
      stealing{registry.find<StealPolicy>(*flags.get<WorkerFlags>().steal_policy).make},
      termination{registry.find<TerminationPolicy>(*flags.get<WorkerFlags>().termination_policy).make},
      pinning{pin_policy(flags, registry, pin_by_default)} {}

std::vector<unsigned> WorkerPlan::cpus(unsigned workers, FunctionRef<const Topology&()> topology,
                                       Warnings& warnings) const {
  if (!pinning || workers == 0) return {};
  const std::vector<unsigned> order = pinning->order(topology());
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
