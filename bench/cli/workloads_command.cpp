// `gclab workloads`: lists the built-in workloads, with the heap that suits each.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/workloads/recommended.hpp>
#include <gclab/core/runtime/workload.hpp>

namespace gclab::bench {
namespace {

std::vector<std::string> recommended_flags(const WorkloadTraits& traits) {
  std::vector<std::string> flags = recommended_division(traits.young_size);
  flags.insert(flags.begin(), {fmt::format("-Xms{}m", traits.heap_size / 1_MiB),
                               fmt::format("-Xmx{}m", traits.heap_size / 1_MiB)});
  return flags;
}

ExitStatus list_workloads(const Invocation& invocation, Output& output) {
  std::string table;
  Json workloads = Json::array();
  for (const auto& entry : invocation.registry.all<Workload>()) {
    const std::vector<std::string> flags = recommended_flags(entry.traits);
    table += fmt::format("{:<9} {}\n{:<9} {}\n", entry.name, entry.description, "", fmt::join(flags, " "));
    workloads.push_back({{"name", entry.name}, {"description", entry.description}, {"flags", flags}});
  }
  output.deliver({{"workloads", workloads}}, table);
  return ExitStatus::kSuccess;
}

}  // namespace

Command workloads_command() {
  return {.name = "workloads",
          .summary = "List the workloads, and the heap flags that suit each at scale 1",
          .examples = {"gclab workloads"},
          .run = list_workloads};
}

}  // namespace gclab::bench
