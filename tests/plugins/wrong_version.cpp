// A plug-in from a later release.
#include <gclab/core/plugin/plugin_library.hpp>

const gclab::Plugin gclab_plugin{gclab::kPluginInterfaceVersion + 1, nullptr};
