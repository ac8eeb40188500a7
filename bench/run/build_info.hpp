// What this executable was built from. build_info.cmake writes the definition.
#pragma once

#include <string_view>

#include <gclab/core/base/build_traits.hpp>

namespace gclab::bench {

struct BuildInfo {
  std::string_view version;
  std::string_view commit;  ///< Ends in "-dirty" after edits; empty outside a Git checkout.
  std::string_view compiler;
  std::string_view compiler_flags;  ///< Those that all files share.
  std::string_view build_type;
  std::string_view sanitizers;
  BuildTraits traits;
};

extern const BuildInfo kBuildInfo;

}  // namespace gclab::bench
