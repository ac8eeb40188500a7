// `gclab minheap`: the smallest heap in which a workload or a dump completes.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/file_roles.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/study/grid.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench {
namespace {

/// As a study of one cell, so that the answer is the one that a sweep uses.
study::Grid grid_of_one_input(const Invocation& invocation) {
  const std::string& input = invocation.required("INPUT");
  study::Study study{.workloads = {{input, "INPUT"}}, .dialect = invocation.dialect};
  for (const std::string key : study::kWorkloadOptions) {
    if (const auto value = invocation.text("--" + key)) study.options[key] = {{*value, "--" + key}};
  }
  if (names_a_file(input)) {
    const hprof::DumpChoices choices = dump_choices(invocation);
    study.dump = choices.dump;
    if (choices.fate) study.unreachable = name_of(*choices.fate);
  } else {
    workload_settings(invocation);  // For its refusals.
  }
  study.timeout = invocation.real("--timeout", study::kMinTimeoutSeconds, study::kMaxTimeoutSeconds)
                      .value_or(study.timeout);

  FlagSet flags = invocation.parsed_flags();
  if (flags.find("MaxHeapSize")->given() || flags.find("InitialHeapSize")->given())
    throw ConfigError{R"("gclab minheap" sets -Xms and -Xmx itself)"};
  const HeapSizes sizes = invocation.registry.size(flags);
  if (sizes.origins.front().reason.starts_with("given")) study.reference.text = sizes.collector;
  study.collectors = {study.reference};
  for (const std::string& flag : invocation.flags) {
    if (!flag.starts_with("-XX:GCCollector=")) study.flags.push_back({flag, "the command line"});
  }
  return {std::move(study), invocation.registry, invocation.plugins};
}

ExitStatus show_minimum_heap(const Invocation& invocation, Output& output) {
  const study::Grid grid = grid_of_one_input(invocation);
  const study::Input& input = grid.inputs().front();
  keep_apart({{"the input", input.dump}, {"the result", invocation.text("--json")}});
  const std::string& collector = grid.study().reference.text;
  Json document{{"workload", input.name}, {"collector", collector}};
  if (input.dump) {
    // The search's own runs print nothing.
    const hprof::DumpChoices choices = dump_choices(invocation);
    hprof::ByteInput file{*input.dump};
    warn_of_unread_parts(*input.dump, hprof::ObjectIndex{file, choices.dump.value_or(1)}, choices);
  }
  document.update(study::find_minimum_heap(grid.reference_setup(input), grid.study().timeout,
                                           !invocation.text("--no-cache")));
  const auto mebibytes = [](const Json& entry) { return Bytes{entry["bytes"]} / 1_MiB; };
  std::string text;
  for (const Json& probe : document["probes"])
    text += fmt::format("{:>8} MiB  {}\n", mebibytes(probe), probe["outcome"].get<std::string>());
  text += fmt::format("{} needs {} MiB under {}{}\n", input.name, mebibytes(document), collector,
                      document["cached"] ? " (cached)" : "");
  output.deliver(std::move(document), text);
  return ExitStatus::kSuccess;
}

}  // namespace

Command minheap_command() {
  return {.name = "minheap",
          .summary = "Find the smallest heap in which a workload or a dump completes",
          .examples = {"gclab minheap trees --scale 0.25", "gclab minheap app.hprof --collector cms"},
          .parameters = input_parameters(
              {{"--timeout", "SECONDS", "A run that takes longer has too small a heap (default: 600)"},
               {"--no-cache", "", "Search again, even if the answer is known"}}),
          .takes_heap_flags = true,
          .collector_help = R"(One of "gclab collectors" (default: serial))",
          .run = show_minimum_heap};
}

}  // namespace gclab::bench
