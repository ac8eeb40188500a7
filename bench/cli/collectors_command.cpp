#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/collectors_command.hpp>

namespace gclab::bench {
namespace {

ExitStatus list_collectors(const Invocation& invocation, Output& output) {
  constexpr std::string_view kRow = "{:<20} {:<11} {:<16} {}\n";
  std::string table = fmt::format(kRow, "name", "young", "old", "description");
  Json collectors = Json::array();
  for (const Registry::Entry& entry : invocation.registry.collectors()) {
    table += fmt::format(kRow, entry.name, entry.young_name, entry.old_name, entry.description);
    collectors.push_back({{"name", entry.name},
                          {"young", entry.young_name},
                          {"old", entry.old_name},
                          {"description", entry.description}});
  }
  output.deliver({{"collectors", collectors}}, table);
  return ExitStatus::kSuccess;
}

}  // namespace

Command collectors_command() {
  return {.name = "collectors",
          .summary = "List the collectors",
          .examples = {"gclab collectors"},
          .run = list_collectors};
}

}  // namespace gclab::bench
