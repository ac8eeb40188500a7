#include <limits>

#include <fmt/format.h>

#include <gclab/bench/cli/input.hpp>

namespace gclab::bench {

std::vector<Parameter> input_parameters(std::initializer_list<Parameter> own) {
  std::vector<Parameter> all{
      {"INPUT", "", R"(One of "gclab workloads", FILE.gcr or FILE.hprof[.gz])"},
      {"--scale", "F", "Multiply data and work by 0.001 to 100 (default: 1)"},
      {"--work", "F", "Multiply only the work, by 0.001 to 1000 (default: 1)"},
      {"--mutators", "N", "Divide them among 1 to 1024 threads, or replay as many copies (default: 1)"},
      {"--seed", "S", "Any 64-bit integer (default: 1)"},
      {"--dump", "N", "Which of a file's heap dumps to read (default: 1)"},
      {"--unreachable", "keep|drop", "Whether a dump's unreachable objects were live (default: inferred)"}};
  all.insert(all.end(), own);
  return all;
}

WorkloadSettings workload_settings(const Invocation& invocation) {
  for (const std::string option : {"--dump", "--unreachable"}) {
    if (invocation.text(option)) throw ConfigError{option + " applies to heap dumps, not to a workload"};
  }
  using Seed = std::numeric_limits<std::int64_t>;
  const WorkloadSettings defaults;
  return {.scale = invocation.real("--scale", kMinScale, kMaxScale).value_or(defaults.scale),
          .mutators =
              static_cast<int>(invocation.integer("--mutators", 1, kMaxMutators).value_or(defaults.mutators)),
          .seed = invocation.integer("--seed", Seed::min(), Seed::max()).value_or(defaults.seed),
          .work = invocation.real("--work", kMinWork, kMaxWork).value_or(defaults.work)};
}

WorkloadSettings replay_settings(const Invocation& invocation) {
  for (const std::string option : {"--scale", "--seed", "--dump", "--unreachable"}) {
    if (invocation.text(option)) throw ConfigError{option + " does not apply to a recording"};
  }
  return workload_settings(invocation);
}

hprof::DumpChoices dump_choices(const Invocation& invocation) {
  for (const std::string option : {"--scale", "--work", "--mutators", "--seed", "--warmup", "--window"}) {
    if (invocation.text(option)) throw ConfigError{option + " applies to workloads, not to a heap dump"};
  }
  return {.dump = invocation.integer("--dump", 1, std::numeric_limits<int>::max()),
          .fate = invocation.either("--unreachable", hprof::Unreachable::kKeep, hprof::Unreachable::kDrop)};
}

std::vector<std::string> warn_of_unread_parts(const std::string& path, const hprof::ObjectIndex& index,
                                              const hprof::DumpChoices& choices) {
  std::vector<std::string> warnings;
  if (index.file().dumps > 1 && !choices.dump) {
    warnings.push_back(fmt::format(
        R"(warning: {}: the file holds {} heap dumps, and the first is read; "--dump N" chooses one)", path,
        index.file().dumps));
  }
  if (const auto offset = index.first_unknown_record()) {
    warnings.push_back(fmt::format(
        "warning: {}: offset {}: skipped a record of an unknown kind amid the heap; if the file is "
        "damaged there, objects are missing",
        path, *offset));
  }
  for (const std::string& warning : warnings) complain(warning);
  return warnings;
}

}  // namespace gclab::bench
