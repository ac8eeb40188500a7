// The result of a check and the list of its cases, as text and as JSON.
#pragma once

#include <algorithm>
#include <span>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/conformance/isolation.hpp>

namespace gclab::bench::conformance {

struct Report {
  std::string collector;
  std::int64_t seed;
  double scale;
  std::vector<CaseResult> cases;

  auto count(Verdict verdict) const { return std::ranges::count(cases, verdict, &CaseResult::verdict); }
  auto failures() const { return std::ranges::count_if(cases, &CaseResult::is_failure); }
  bool passed() const { return failures() == 0; }
};

std::string text_of(const Report& report);
Json json_of(const Report& report);

std::string case_list_text(const Subject& subject, std::span<const Case> cases);
Json case_list_json(const Subject& subject, std::span<const Case> cases);

}  // namespace gclab::bench::conformance
