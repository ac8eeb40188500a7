#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/workloads_command.hpp>
#include <gclab/bench/workloads/catalogue.hpp>

namespace gclab::bench {
namespace {

ExitStatus list_workloads(const Invocation& /*invocation*/, Output& output) {
  std::string table;
  Json workloads = Json::array();
  for (const WorkloadEntry& entry : builtin_workloads()) {
    const std::vector<std::string> flags = entry.recommended_flags();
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
