// Plug-ins: shared libraries that add parts to a Registry. One source file of each says what it adds:
//
//   GCLAB_PLUGIN(registry) { registry.add<Semispace>("semispace", "Copies between two halves"); }
#pragma once

#include <string>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/build_traits.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {

/// Rises when a plug-in that was built against older headers has to be rebuilt.
inline constexpr unsigned kPluginInterfaceVersion = 4;

struct Plugin {
  unsigned interface_version;  ///< Always first, so that any version can tell what another is.
  void (*add_to)(Registry&);
  BuildTraits build{};
};

/// Runs the code in that file, which stays loaded until the process ends. The path is not searched for.
/// Throws ConfigError, which names the file, and then leaves the registry as it was.
GCLAB_API const Plugin& load_plugin(Registry& registry, const std::string& path);

}  // namespace gclab

/// A program that has such a source file linked in calls `gclab_plugin.add_to(registry)`.
extern "C" GCLAB_API const gclab::Plugin gclab_plugin;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter.
#define GCLAB_PLUGIN(registry)                                                          \
  static void gclab_add_parts(::gclab::Registry&);                                      \
  const ::gclab::Plugin gclab_plugin{::gclab::kPluginInterfaceVersion, gclab_add_parts, \
                                     ::gclab::kThisBuild};                              \
  static void gclab_add_parts(::gclab::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
