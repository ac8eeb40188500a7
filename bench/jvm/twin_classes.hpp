// Compiles the workloads' Java twins, which are installed as source, once for each JDK.
//
// Invariant: a folder in the cache is complete, and is named after its sources and its JDK.
#pragma once

#include <filesystem>

#include <gclab/bench/jvm/jdk.hpp>

namespace gclab::bench::jvm {

/// Their folder. Any number of processes may ask at once. Throws ConfigError.
std::filesystem::path twin_classes(const Jdk& jdk);

}  // namespace gclab::bench::jvm
