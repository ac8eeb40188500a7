// What G1's logs call the steps of an evacuation and the phases of a cycle.
#pragma once

#include <algorithm>
#include <array>

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

inline double step_seconds(const CollectionEvent& collection, std::string_view name) {
  const auto step = std::ranges::find(collection.steps, name, &CollectionStep::name);
  return step != collection.steps.end() ? step->seconds : 0;
}

/// Empty where that log has no line for it.
struct PhaseNames {
  std::string_view own;
  std::string_view classic;
  std::string_view unified;
};

inline PhaseNames names_of(const ConcurrentPhase& phase) {
  // JDK 8 neither scrubs nor rebuilds. Its concurrent cleanup comes where the rebuild does.
  constexpr std::array<PhaseNames, 4> kPhases{{{"root-region-scan", "root-region-scan", "Scan Root Regions"},
                                               {"mark", "mark", "Mark From Roots"},
                                               {"scrub", "", "Scrub Regions"},
                                               {"rebuild", "cleanup", "Rebuild Remembered Sets"}}};
  const auto* const names = std::ranges::find(kPhases, phase.name, &PhaseNames::own);
  return names != kPhases.end() ? *names : PhaseNames{};
}

}  // namespace gclab::detail
