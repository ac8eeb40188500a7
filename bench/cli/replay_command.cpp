// `gclab replay`: runs an allocation scenario, and reports its collections.
#include <algorithm>

#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/replay/interpreter.hpp>
#include <gclab/collectors/hotspot/sizing/collector_flags.hpp>

namespace gclab::bench {
namespace {

/// Why no heap can be sized from these flags, or nothing.
std::optional<std::string> refusal_of(const std::vector<std::string>& arguments,
                                      const Invocation& invocation) {
  try {
    invocation.registry.size(invocation.registry.flags(invocation.dialect, arguments));
    return std::nullopt;
  } catch (const ConfigError& error) {
    return error.what();
  }
}

bool chooses_collector(const std::string& argument) {
  const CollectorFlags group;
  return std::ranges::any_of(group.flags(), [&](const FlagBase* flag) {
    const std::string& name = flag->name();
    return name.ends_with("GC") && (argument == "-XX:+" + name || argument == "-XX:-" + name);
  });
}

/// The file's flags and then the command line's. A refusal in which the file has a part names its line.
std::vector<std::string> merged_flags(const replay::Scenario& scenario, const Invocation& invocation) {
  std::vector<std::string> flags = scenario.flags;
  if (invocation.text("--collector")) std::erase_if(flags, chooses_collector);
  flags.insert(flags.end(), invocation.flags.begin(), invocation.flags.end());
  const std::optional<std::string> refusal = refusal_of(flags, invocation);
  if (!refusal) return flags;
  // Throws the refusal afresh, so that it can still be traced to an options file.
  if (refusal == refusal_of(invocation.flags, invocation))
    invocation.registry.size(invocation.parsed_flags());
  const bool file_alone = refusal == refusal_of(scenario.flags, invocation);
  throw scenario.error_at(scenario.flags_line,
                          (file_alone ? "" : "with the command line's flags: ") + *refusal);
}

ExitStatus run_scenario(Invocation invocation, Output& output) {
  const std::string& path = invocation.required("FILE");
  if (names_a_recording(path))
    throw ConfigError{path + R"( is a recording and no scenario; "gclab run" takes it)"};
  const replay::Scenario scenario = replay::read_scenario(path);
  for (const std::string& note : scenario.flags_notes) complain("warning: " + note);
  invocation.flags = merged_flags(scenario, invocation);
  invocation.archive_identity = replay::archive_identity(scenario);
  return run_job(
      invocation, output,
      [&](Heap& heap, EventSpool* spool) { return replay::run_scenario(heap, scenario, spool); }, path);
}

}  // namespace

Command replay_command() {
  return {
      .name = "replay",
      .summary = "Run an allocation scenario, and report its collections",
      .examples = {"gclab replay tests/fixtures/scenarios/tenuring-default.gcs -XX:+PrintGCDetails",
                   "gclab replay mine.gcs -XX:MaxTenuringThreshold=1 --json result.json"},
      .parameters = {{"FILE", "", "A .gcs scenario; flags given here override its own"}, trace_parameter()},
      .takes_heap_flags = true,
      .run = run_scenario};
}

}  // namespace gclab::bench
