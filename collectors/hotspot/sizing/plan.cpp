#include <array>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/plan.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::sizing {

std::string_view name_of(Young young) {
  return std::array{"DefNew", "ParNew", "PSScavenge", "G1", ""}.at(static_cast<std::size_t>(young));
}

std::string_view name_of(Old old) {
  return std::array{"Tenured", "PSMarkSweep", "ParallelCompact", "CMS", "G1", ""}.at(
      static_cast<std::size_t>(old));
}

void refuse(std::string_view message, std::string_view cause) {
  throw ConfigError{fmt::format("{}\n{}", message, cause)};
}

std::string describe(std::string_view what, const Setting& size) {
  return fmt::format("{} is {} ({})", what, spell(*size), size.reason());
}

}  // namespace gclab::sizing
