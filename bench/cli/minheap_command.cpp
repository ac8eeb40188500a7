// `gclab minheap`: the smallest heap in which an input completes, under gclab or on a JVM.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/cli/jvm_job.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/study/grid.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench {
namespace {

constexpr const char* kOwnHeap = R"("gclab minheap" sets -Xms and -Xmx itself)";

/// What is searched for, and how it is run.
struct Search {
  study::Input input;
  study::Setup setup;
  std::string collector;
};

study::Study study_of_one_input(const Invocation& invocation) {
  const std::string& input = invocation.required("INPUT");
  study::Study study{.workloads = {{input, "INPUT"}}, .dialect = invocation.dialect};
  for (const std::string key : study::kWorkloadOptions) {
    if (const auto value = invocation.text("--" + key)) study.options[key] = {{*value, "--" + key}};
  }
  if (names_a_recording(input)) {
    replay_settings(invocation);  // For its refusals.
  } else if (names_a_file(input)) {
    const hprof::DumpChoices choices = dump_choices(invocation);
    study.dump = choices.dump;
    if (choices.fate) study.unreachable = name_of(*choices.fate);
  } else {
    workload_settings(invocation);
  }
  return study;
}

/// As in a study of one cell, so that the answer is the one that a sweep uses.
Search search_under_gclab(const Invocation& invocation, study::Study study) {
  FlagSet flags = invocation.parsed_flags();
  if (flags.find("MaxHeapSize")->given() || flags.find("InitialHeapSize")->given())
    throw ConfigError{kOwnHeap};
  const HeapSizes sizes = invocation.registry.size(flags);
  if (sizes.origins.front().reason.starts_with("given")) study.reference.text = sizes.collector;
  study.collectors = {study.reference};
  for (const std::string& flag : invocation.flags) {
    if (!flag.starts_with("-XX:GCCollector=")) study.flags.push_back({flag, "the command line"});
  }
  const study::Grid grid{std::move(study), invocation.registry, invocation.plugins};
  const study::Input& input = grid.inputs().front();
  return {input, grid.reference_setup(input), grid.study().reference.text};
}

Search search_on_jvm(const Invocation& invocation, const study::Study& study) {
  const jvm::Options options{invocation.flags};
  if (options.given.contains("MaxHeapSize") || options.given.contains("InitialHeapSize"))
    throw ConfigError{kOwnHeap};
  study::Input input = study::inputs_of(study, invocation.registry).front();
  if (!invocation.command.empty())
    input.program = {invocation.command,
                     std::filesystem::absolute(invocation.text("--directory").value_or("."))};
  const std::shared_ptr<const study::Engine> engine = study::jvm_at(invocation.required("--java"));
  engine->check(input, {});
  study::Setup setup{engine, input.word(), input.data_options(study), invocation.flags,
                     engine->ending_for(input)};
  if (!setup.check(std::nullopt).collector_is_chosen)
    setup.flags.push_back("-XX:GCCollector=" + study.reference.text);
  return {input, setup, setup.check(std::nullopt).collector};
}

ExitStatus show_minimum_heap(const Invocation& invocation, Output& output) {
  check_use_of_java(invocation);
  const study::Study study = study_of_one_input(invocation);
  const double timeout = invocation.real("--timeout", study::kMinTimeoutSeconds, study::kMaxTimeoutSeconds)
                             .value_or(study.timeout);
  const std::optional<std::string> java = invocation.text("--java");
  const auto [input, setup, collector] =
      java ? search_on_jvm(invocation, study) : search_under_gclab(invocation, study);
  keep_apart({{"the input", input.file()}, {"the result", invocation.text("--json")}});
  Json document{{"workload", input.name}, {"collector", collector}, {"java", or_null(java)}};
  if (input.dump) {
    // The search's own runs print nothing.
    const hprof::DumpChoices choices = dump_choices(invocation);
    hprof::ByteInput file{*input.dump};
    warn_of_unread_parts(*input.dump, hprof::ObjectIndex{file, choices.dump.value_or(1)}, choices);
  }
  document.update(study::find_minimum_heap(setup, input.live_data, timeout, !invocation.text("--no-cache")));
  const auto mebibytes = [](const Json& entry) { return Bytes{entry["bytes"]} / 1_MiB; };
  std::string text;
  for (const Json& probe : document["probes"])
    text += fmt::format("{:>8} MiB  {}\n", mebibytes(probe), probe["outcome"].get<std::string>());
  text += fmt::format("{} needs {} MiB under {}{}{}\n", input.name, mebibytes(document), collector,
                      java ? " on " + *java : "", document["cached"] ? " (cached)" : "");
  output.deliver(std::move(document), text);
  return ExitStatus::kSuccess;
}

}  // namespace

Command minheap_command() {
  return {.name = "minheap",
          .summary = "Find the smallest heap in which a workload, a recording or a dump completes",
          .examples = {"gclab minheap trees --scale 0.25", "gclab minheap app.hprof --collector cms",
                       "gclab minheap app.gcr --java /opt/jdk25 -- java -jar app.jar"},
          .parameters = input_parameters(
              {{"--timeout", "SECONDS", "A run that takes longer has too small a heap (default: 600)"},
               {"--no-cache", "", "Search again, even if the answer is known"},
               {"--java", "HOME", "Search on that JDK, for the workload's twin or the program after --"},
               directory_parameter()}),
          .takes_heap_flags = true,
          .takes_command = true,
          .collector_help = R"(One of "gclab collectors" (default: serial))",
          .run = show_minimum_heap};
}

}  // namespace gclab::bench
