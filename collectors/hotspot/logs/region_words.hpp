// What G1's logs call the steps of an evacuation and the phases of a cycle.
#pragma once

#include <algorithm>

#include <gclab/collectors/hotspot/logs/log_parts.hpp>

namespace gclab::detail {

inline double step_seconds(const CollectionEvent& collection, std::string_view name) {
  const auto step = std::ranges::find(collection.steps, name, &CollectionStep::name);
  return step != collection.steps.end() ? step->seconds : 0;
}

/// Empty where that log has no line for it.
struct PhaseNames {
  std::string classic;
  std::string unified;
};

inline PhaseNames names_of(const ConcurrentPhase& phase) {
  // JDK 8 neither scrubs nor rebuilds. Its concurrent cleanup comes where the rebuild does.
  const std::string name = phase.name;
  if (name == "root-region-scan") return {name, "Scan Root Regions"};
  if (name == "mark") return {name, "Mark From Roots"};
  if (name == "scrub") return {"", "Scrub Regions"};
  if (name == "rebuild") return {"cleanup", "Rebuild Remembered Sets"};
  if (name == "refine") return {};  // It belongs to no cycle, and a JVM does not log it.
  return {name, title_case(name)};
}

}  // namespace gclab::detail
