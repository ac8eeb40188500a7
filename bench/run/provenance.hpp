// What it takes to repeat a run: the build, the machine and the invocation. What cannot be read is null.
#pragma once

#include <span>
#include <string>

#include <gclab/bench/run/json.hpp>
#include <gclab/bench/run/window.hpp>

namespace gclab::bench {

Json cpu_model();
Json kernel();

/// The keys of the provenance that are the same in every run of this executable.
Json build_json();

Json provenance_json(const FlagSet& flags, const Measurement& measurement,
                     std::span<const std::string> command_line);

}  // namespace gclab::bench
