#include <array>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/conformance/report.hpp>

namespace gclab::bench::conformance {
namespace {

const char* word_for(Verdict verdict) {
  constexpr std::array kWords{"passed", "failed", "crashed", "hung", "skipped"};
  return kWords.at(static_cast<std::size_t>(verdict));
}

std::string indented(const std::string& lines, std::string_view margin) {
  std::string text;
  std::istringstream stream{lines};
  for (std::string line; std::getline(stream, line);) text += fmt::format("{}{}\n", margin, line);
  return text;
}

std::string row_of(const CaseResult& result) {
  const std::string start = fmt::format("{:<23}{:<9}", result.name, word_for(result.verdict));
  if (result.verdict == Verdict::kSkipped) return start + result.reason + '\n';
  return fmt::format("{}{:>9}{:>13}{:>9.2f}\n", start, result.objects, result.collections, result.seconds);
}

std::string account_of(const CaseResult& failure) {
  std::string text =
      fmt::format("\n{} {}:\n{}", failure.name, word_for(failure.verdict), indented(failure.reason, "  "));
  if (!failure.output.empty()) text += "  output:\n" + indented(failure.output, "    ");
  return text + fmt::format("  flags:    {}\n  repeat:   {}\n", shell_command(failure.flags), failure.repeat);
}

}  // namespace

std::string text_of(const Report& report) {
  std::string text =
      fmt::format("{:<23}{:<9}{:>9}{:>13}{:>9}\n", "Case", "Verdict", "Objects", "Collections", "Seconds");
  for (const CaseResult& result : report.cases) text += row_of(result);
  for (const CaseResult& result : report.cases) {
    if (result.is_failure()) text += account_of(result);
  }
  return text + fmt::format("\n{}, seed {}: {} passed, {} failed, {} skipped\n", report.collector,
                            report.seed, report.count(Verdict::kPassed), report.failures(),
                            report.count(Verdict::kSkipped));
}

Json json_of(const Report& report) {
  Json cases = Json::array();
  for (const CaseResult& result : report.cases) {
    cases.push_back({{"name", result.name},
                     {"verdict", word_for(result.verdict)},
                     {"reason", null_if_empty(result.reason)},
                     {"output", null_if_empty(result.output)},
                     {"seconds", result.seconds},
                     {"objects", result.objects},
                     {"collections", result.collections},
                     {"comparisons", result.comparisons},
                     {"flags", result.flags},
                     {"repeat", result.repeat}});
  }
  return {{"outcome", report.passed() ? "ok" : "failed"},
          {"collector", report.collector},
          {"seed", report.seed},
          {"scale", report.scale},
          {"summary",
           {{"passed", report.count(Verdict::kPassed)},
            {"failed", report.failures()},
            {"skipped", report.count(Verdict::kSkipped)}}},
          {"cases", std::move(cases)}};
}

std::string case_list_text(const Subject& subject, std::span<const Case> cases) {
  std::string text;
  for (const Case& test : cases) {
    text += fmt::format("{:<23}{}{}\n", test.name, test.description,
                        subject.skips(test) ? " (skipped: " + test.needs_reclamation + ")" : "");
  }
  return text;
}

Json case_list_json(const Subject& subject, std::span<const Case> cases) {
  Json list = Json::array();
  for (const Case& test : cases) {
    list.push_back({{"name", test.name},
                    {"description", test.description},
                    {"mutators", test.mutators},
                    {"flags", options_for(subject, test).flags},
                    {"needs_reclamation", null_if_empty(test.needs_reclamation)},
                    {"skipped", subject.skips(test)}});
  }
  return {{"cases", std::move(list)}};
}

}  // namespace gclab::bench::conformance
