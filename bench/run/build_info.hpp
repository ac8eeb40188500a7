// What this executable was built from. build_info.cmake writes the definition.
#pragma once

#include <array>
#include <string_view>

namespace gclab::bench {

struct BuildInfo {
  struct Library {
    std::string_view name;
    std::string_view version;  ///< That it was built against.
  };

  std::string_view version;
  std::string_view commit;  ///< Ends in "-dirty" after edits; empty outside a Git checkout.
  std::string_view compiler;
  std::string_view compiler_flags;  ///< Those that all files share.
  std::string_view build_type;
  std::string_view sanitizers;
  bool assertions = false;
  std::array<Library, 3> libraries;
};

extern const BuildInfo kBuildInfo;

}  // namespace gclab::bench
