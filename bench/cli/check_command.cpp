// `gclab check`: runs the conformance kit on a collector.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/conformance/isolation.hpp>
#include <gclab/bench/conformance/report.hpp>
#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/collectors/hotspot/logs/logs.hpp>
#include <gclab/numa/cpus.hpp>

namespace gclab::bench {
namespace {

/// The command that runs one case again. Every option that bears on a case belongs here.
std::string repeat_command(const Invocation& invocation, const conformance::Subject& subject,
                           const std::string& case_name) {
  std::vector<std::string> words{invocation.launch.command_line.front(), "check",
                                 invocation.required("COLLECTOR")};
  for (const std::string& path : invocation.plugins) words.insert(words.end(), {"--plugin", path});
  words.insert(words.end(), {"--case", case_name, "--seed", std::to_string(subject.seed)});
  for (const std::string option : {"--scale", "--timeout", "--dialect"}) {
    if (const auto value = invocation.text(option)) words.insert(words.end(), {option, *value});
  }
  words.insert(words.end(), invocation.flags.begin(), invocation.flags.end());
  return shell_command(words);
}

conformance::Subject subject_of(const Invocation& invocation, const Output& output) {
  using Seed = std::numeric_limits<std::int64_t>;
  if (invocation.text("--collector"))
    throw ConfigError{R"("gclab check" takes the collector as its first argument; drop --collector)"};
  conformance::Subject subject{invocation.registry, invocation.flags, invocation.dialect};
  subject.flags.push_back("-XX:GCCollector=" + invocation.required("COLLECTOR"));
  subject.seed = invocation.integer("--seed", Seed::min(), Seed::max()).value_or(subject.seed);
  subject.scale = invocation.real("--scale", 0.001, 1000).value_or(subject.scale);
  subject.log = output.log();
  return subject;
}

conformance::Isolation isolation_of(const Invocation& invocation) {
  constexpr unsigned kMostDefaultJobs = 8;
  for (const std::string option : {"--jobs", "--timeout"}) {
    if (invocation.text("--in-process") && invocation.text(option))
      throw ConfigError{option + " applies to child processes, and --in-process starts none; drop one"};
  }
  const std::int64_t jobs = std::min<std::int64_t>(usable_cpu_count(), kMostDefaultJobs);
  return {.jobs = static_cast<std::size_t>(invocation.integer("--jobs", 1, 256).value_or(jobs)),
          .timeout_seconds =
              invocation.real("--timeout", 0.1, 86400).value_or(conformance::Isolation{}.timeout_seconds)};
}

/// Throws ConfigError if the options are refused.
HeapSizes sizes_for(const Registry& registry, const HeapOptions& options) {
  FlagSet flags = registry.flags(options.dialect, options.flags);
  return registry.size(flags);
}

/// So that flags which only some cases refuse are found before any runs.
void try_flags_of_cases(const conformance::Subject& subject, std::span<const conformance::Case> cases) {
  for (const conformance::Case& test : cases) {
    try {
      if (!subject.skips(test)) sizes_for(subject.registry, options_for(subject, test));
    } catch (const ConfigError& error) {
      throw ConfigError{fmt::format("case {}, whose own flags are {}: {}", test.name,
                                    shell_command(flags_of(test, subject.traits.reclaims, subject.dialect)),
                                    error.what())};
    }
  }
}

ExitStatus run_check(const Invocation& invocation, Output& output) {
  using conformance::CaseResult;
  conformance::Subject subject = subject_of(invocation, output);
  const conformance::Isolation isolation = isolation_of(invocation);
  const HeapSizes sizes = sizes_for(subject.registry, {.flags = subject.flags, .dialect = subject.dialect});
  subject.traits = subject.registry.find<Collector>(sizes.built_as).traits;
  const std::optional<std::string> only = invocation.text("--case");
  const std::vector<conformance::Case> cases =
      only ? std::vector{conformance::find_case(*only)} : conformance::cases_for(subject.traits);
  if (invocation.text("--list")) {
    output.deliver(case_list_json(subject, cases), case_list_text(subject, cases));
    return ExitStatus::kSuccess;
  }
  try_flags_of_cases(subject, cases);
  refuse_overwriting(invocation);
  // Once for all the cases, whose heaps would otherwise rotate the user's files away.
  Warnings warnings{{}};
  detail::set_earlier_logs_aside(invocation.parsed_flags().get<LogFlags>(), warnings);
  for (const std::string& warning : warnings.all()) complain("warning: " + warning);

  const auto deliver = [&](std::vector<CaseResult> results) {
    for (std::size_t index = 0; index < results.size(); ++index) {
      results[index].flags = options_for(subject, cases[index]).flags;
      results[index].repeat = repeat_command(invocation, subject, cases[index].name);
      if (!results[index].missed_cycles) continue;
      complain(
          fmt::format("warning: no concurrent phase ran in {}, so nothing raced the barriers; an explicit "
                      "young collection should start a cycle",
                      cases[index].name));
    }
    const conformance::Report report{sizes.collector, subject.seed, subject.scale, std::move(results)};
    output.deliver(json_of(report), text_of(report));
    return report.passed() ? ExitStatus::kSuccess : ExitStatus::kCheckFailed;
  };
  if (!invocation.text("--in-process")) return deliver(run_isolated(subject, cases, isolation));
  return deliver(run_in_process(subject, cases, [&](std::vector<CaseResult> results) {
    std::_Exit(static_cast<int>(deliver(std::move(results))));
  }));
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Test a collector by random mutation against a model of the heap",
      .examples = {"gclab check parallel", "gclab check cms --seed 7 --scale 10 -XX:+CMSScavengeBeforeRemark",
                   "gclab check semispace --plugin libsemispace.so",
                   "gclab check serial --case deep-list --in-process"},
      .parameters = {{"COLLECTOR", "", R"(One of "gclab collectors", or a pair such as ParNew+Tenured)"},
                     {"--seed", "S", "Any 64-bit integer (default: 1)"},
                     {"--case", "NAME", "Run only this case"},
                     {"--scale", "F", "Multiply the work by 0.001 to 1000 (default: 1)"},
                     {"--timeout", "SECONDS", "A case has hung after so long without progress (default: 10)"},
                     {"--jobs", "N", "Run so many cases at a time (default: one a CPU, up to 8)"},
                     {"--list", "", "List the cases, and run none"},
                     {"--in-process", "",
                      "Start no child process, for a debugger; stop at the first failure"}},
      .takes_heap_flags = true,
      .collector_help = "",
      .run = run_check};
}

}  // namespace gclab::bench
