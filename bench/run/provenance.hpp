// What it takes to repeat a run: the build, the machine and the invocation. What cannot be read is null.
#pragma once

#include <string>
#include <vector>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/run/window.hpp>

namespace gclab::bench {

struct PluginBuild {
  std::string file;  ///< As typed; the executable, for one that is linked in.
  BuildTraits build;
};

/// How the process was started.
struct Launch {
  std::vector<std::string> command_line;  ///< Whole, as typed.
  std::vector<PluginBuild> plugins{};
};

Json cpu_model();
Json kernel();

/// The keys of the provenance that are the same in every run of this executable.
Json build_json();

Json provenance_json(const FlagSet& flags, const Measurement& measurement, const Launch& launch);

}  // namespace gclab::bench
