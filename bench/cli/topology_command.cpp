// `gclab topology`: shows a machine, and where flags would put the workers and eden's chunks on it.
#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/run/machine_plan.hpp>
#include <gclab/bench/run/run_result.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/numa/cpus.hpp>

namespace gclab::bench {
namespace {

Topology chosen_topology(const Invocation& invocation) {
  const std::optional<std::string> description = invocation.text("--synthetic");
  const std::optional<std::string> path = invocation.text("--xml");
  if (description && path) throw ConfigError{"give --synthetic or --xml, not both"};
  keep_apart({{"the input", path}, {"the result", invocation.text("--json")}});
  if (description) return Topology::synthetic(*description);
  return path ? Topology::from_xml(*path) : Topology::load();
}

std::size_t core_count(const Topology& topology) {
  return std::ranges::count(topology.cpus(), 0U, &Topology::Cpu::thread);
}

/// The CPUs whose threads allocate on one node.
std::vector<unsigned> cpus_at(const Topology& topology, unsigned node, bool local) {
  std::vector<unsigned> cpus;
  for (const Topology::Cpu& cpu : topology.cpus()) {
    if (cpu.home_node == node && cpu.has_local_memory == local) cpus.push_back(cpu.number);
  }
  std::ranges::sort(cpus);
  return cpus;
}

std::vector<unsigned> workers_at(const MachinePlan& plan, unsigned node) {
  std::vector<unsigned> workers;
  for (unsigned worker = 0; worker < plan.worker_cpus.size(); ++worker) {
    if (plan.worker_cpus[worker].home_node == node) workers.push_back(worker);
  }
  return workers;
}

std::vector<unsigned> worker_cpu_numbers(const MachinePlan& plan) {
  std::vector<unsigned> numbers(plan.worker_cpus.size());
  std::ranges::transform(plan.worker_cpus, numbers.begin(), &Topology::Cpu::number);
  return numbers;
}

Json document_of(const Topology& topology, const MachinePlan& plan) {
  Json nodes = Json::array();
  for (const auto& [number, memory] : topology.nodes()) {
    nodes.push_back({{"node", number},
                     {"memory", memory.count},
                     {"cpus", cpus_at(topology, number, /*local=*/true)},
                     {"adopted_cpus", cpus_at(topology, number, /*local=*/false)}});
  }
  Json chunks = Json::array();
  for (const auto& [node, size] : plan.eden_chunks) chunks.push_back({{"node", node}, {"size", size.count}});
  return {{"this_machine", topology.is_this_machine()},
          {"cpus", topology.cpus().size()},
          {"cores", core_count(topology)},
          {"usable_cpus", plan.usable_cpus},
          {"nodes", nodes},
          {"plan",
           {{"collector", plan.sizes.collector},
            {"parallel_gc_threads", plan.sizes.parallel_gc_threads},
            {"pin_policy", plan.pin_policy},
            {"worker_cpus", worker_cpu_numbers(plan)},
            {"eden_chunks", chunks}}},
          {"warnings", plan.warnings}};
}

std::string describe_machine(const Topology& topology, const MachinePlan& plan) {
  std::string text =
      fmt::format("{}: {} on {}, {} with memory",
                  topology.is_this_machine() ? "this one, as far as gclab may use it" : "described",
                  counted(topology.cpus().size(), "CPU"), counted(core_count(topology), "core"),
                  counted(topology.nodes().size(), "node"));
  if (plan.usable_cpus < topology.cpus().size())
    text += fmt::format("; a quota of {}", counted(plan.usable_cpus, "CPU"));
  return text;
}

std::string describe_workers(const MachinePlan& plan) {
  const unsigned count = plan.sizes.parallel_gc_threads;
  if (count == 0) return fmt::format("none: {} collects on the thread that asks", plan.sizes.collector);
  if (plan.worker_cpus.empty()) return fmt::format("{}, not pinned", count);
  return fmt::format("{}, in this order on CPUs {} (GCPinPolicy={})", count,
                     format_cpu_list(worker_cpu_numbers(plan)), plan.pin_policy);
}

std::string describe_eden(const MachinePlan& plan) {
  if (plan.sizes.region_size != 0_B) {
    return fmt::format(
        "regions of {}{}", rounded_size(plan.sizes.region_size),
        plan.uses_numa ? ", dealt out to the nodes in turn" : "; -XX:+UseNUMA deals them out to the nodes");
  }
  if (plan.sizes.young.maximum == 0_B) return fmt::format("left to {}", plan.sizes.collector);
  return fmt::format(
      "{}, {}", rounded_size(plan.sizes.eden_initial),
      plan.uses_numa ? "in these chunks at the start" : "in one piece; -XX:+UseNUMA gives each node a chunk");
}

std::string text_of(const Topology& topology, const MachinePlan& plan) {
  constexpr std::string_view kRow = "{:<5} {:>12} {:>12}   {:<16} {}\n";
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  std::string text =
      fmt::format("machine    {}\nworkers    {}\neden       {}\n\n", describe_machine(topology, plan),
                  describe_workers(plan), describe_eden(plan));
  text += fmt::format(kRow, "node", "memory", "eden chunk", "workers", "CPUs");
  for (const auto& [node, memory] : topology.nodes()) {
    const auto chunk = plan.eden_chunks.find(node);
    std::string cpus = or_dash(format_cpu_list(cpus_at(topology, node, /*local=*/true)));
    if (const auto adopted = cpus_at(topology, node, /*local=*/false); !adopted.empty())
      cpus += fmt::format(", and {} with no memory of their own", format_cpu_list(adopted));
    text += fmt::format(kRow, node, memory == 0_B ? "-" : rounded_size(memory),
                        chunk == plan.eden_chunks.end() ? "-" : rounded_size(chunk->second),
                        or_dash(format_cpu_list(workers_at(plan, node))), cpus);
  }
  return text;
}

ExitStatus show_topology(const Invocation& invocation, Output& output) {
  const Topology topology = chosen_topology(invocation);
  FlagSet flags = invocation.parsed_flags();
  const MachinePlan plan = plan_for(topology, flags, invocation.registry);
  for (const std::string& warning : plan.warnings) complain("warning: " + warning);
  output.deliver(document_of(topology, plan), text_of(topology, plan));
  return ExitStatus::kSuccess;
}

}  // namespace

Command topology_command() {
  return {.name = "topology",
          .summary = "Show the machine, and where workers and eden's chunks would go",
          .examples = {"gclab topology -XX:+UseNUMA",
                       "gclab topology --synthetic 'pack:4 [numa] core:16 pu:2' -XX:GCPinPolicy=spread",
                       "gclab topology --xml server.xml -XX:+UseNUMA -Xmn8g -Xmx24g --json -"},
          .parameters = {{"--synthetic", "DESCRIPTION", "Another machine, in hwloc's notation"},
                         {"--xml", "FILE", R"(Another machine, as "lstopo FILE.xml" wrote it)"}},
          .takes_heap_flags = true,
          .run = show_topology};
}

}  // namespace gclab::bench
