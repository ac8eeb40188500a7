// The result of a check and the list of its cases, as text and as JSON.
#pragma once

#include <span>

#include <gclab/bench/conformance/trial.hpp>
#include <gclab/bench/conformance/verdict.hpp>
#include <gclab/bench/run/json.hpp>

namespace gclab::bench::conformance {

struct Report {
  std::string collector;
  std::int64_t seed;
  double scale;
  std::vector<CaseResult> cases;

  bool passed() const;
};

std::string text_of(const Report& report);
Json json_of(const Report& report);

std::string case_list_text(const Subject& subject, std::span<const Case> cases);
Json case_list_json(const Subject& subject, std::span<const Case> cases);

}  // namespace gclab::bench::conformance
