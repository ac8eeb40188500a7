#include <limits>

#include <fmt/format.h>

#include <gclab/bench/cli/input.hpp>

namespace gclab::bench {

std::vector<Parameter> input_parameters(std::initializer_list<Parameter> own) {
  std::vector<Parameter> all{{"INPUT", "", R"(One of "gclab workloads", or FILE.hprof[.gz])"},
                             {"--scale", "F", "Multiply data and work by 0.001 to 100 (default: 1)"},
                             {"--mutators", "N", "Divide them among 1 to 1024 threads (default: 1)"},
                             {"--seed", "S", "Any 64-bit integer (default: 1)"}};
  all.insert(all.end(), own);
  return all;
}

WorkloadSettings workload_settings(const Invocation& invocation) {
  using Seed = std::numeric_limits<std::int64_t>;
  const WorkloadSettings defaults;
  return {.scale = invocation.real("--scale", kMinScale, kMaxScale).value_or(defaults.scale),
          .mutators =
              static_cast<int>(invocation.integer("--mutators", 1, kMaxMutators).value_or(defaults.mutators)),
          .seed = invocation.integer("--seed", Seed::min(), Seed::max()).value_or(defaults.seed)};
}

void refuse_workload_options(const Invocation& invocation) {
  for (const std::string option : {"--scale", "--mutators", "--seed", "--warmup", "--window"}) {
    if (invocation.text(option)) throw ConfigError{option + " applies to workloads, not to a heap dump"};
  }
}

void warn_of_unknown_record(const std::string& path, const hprof::ObjectIndex& index) {
  if (const auto offset = index.first_unknown_record()) {
    complain(fmt::format(
        "warning: {}: offset {}: skipped a record of an unknown kind amid the heap; if the file is "
        "damaged there, objects are missing",
        path, *offset));
  }
}

}  // namespace gclab::bench
