// `gclab collectors`: lists the collectors that can run.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/command.hpp>
#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab::bench {
namespace {

/// Adds the parts of one kind to the document, and returns their table.
template <class Interface>
std::string list_parts(const Registry& registry, std::string_view heading, Json& list) {
  std::string table = fmt::format("\n{}\n", heading);
  for (const auto& part : registry.all<Interface>()) {
    table += fmt::format("  {:<18} {}\n", part.name, part.description);
    list.push_back({{"name", part.name}, {"description", part.description}});
  }
  return table;
}

ExitStatus list_collectors(const Invocation& invocation, Output& output) {
  constexpr std::string_view kRow = "{:<20} {:<11} {:<16} {}\n";
  const Registry& registry = invocation.registry;
  std::string table = fmt::format(kRow, "name", "young", "old", "description");
  Json document;
  for (const auto& collector : registry.all<Collector>()) {
    const std::string& young = collector.traits.young;
    const std::string& old = collector.traits.old;
    table += fmt::format(kRow, collector.name, young, old, collector.description);
    document["collectors"].push_back(
        {{"name", collector.name}, {"young", young}, {"old", old}, {"description", collector.description}});
  }
  table += list_parts<Young>(registry, "Young generations, for --collector YOUNG+OLD",
                             document["young_generations"]);
  table += list_parts<Old>(registry, "Old generations", document["old_generations"]);
  table += list_parts<Executor>(registry, "-XX:GCExecutor", document["executors"]);
  table += list_parts<StealPolicy>(registry, "-XX:GCStealPolicy", document["steal_policies"]);
  table +=
      list_parts<TerminationPolicy>(registry, "-XX:GCTerminationPolicy", document["termination_policies"]);
  table += list_parts<PinPolicy>(registry, "-XX:GCPinPolicy", document["pin_policies"]);
  output.deliver(std::move(document), table);
  return ExitStatus::kSuccess;
}

}  // namespace

Command collectors_command() {
  return {.name = "collectors",
          .summary = "List the collectors, and the parts that they can be given",
          .examples = {"gclab collectors", "gclab collectors --plugin libsemispace.so"},
          .run = list_collectors};
}

}  // namespace gclab::bench
