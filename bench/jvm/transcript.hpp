// Runs one of a JDK's commands to its end, for what it prints.
#pragma once

#include <gclab/bench/base/child.hpp>

namespace gclab::bench::jvm {

/// Whether this entry of the environment would slip options to a JVM. No JVM that is measured gets one.
bool holds_jvm_options(std::string_view entry);

struct Transcript {
  Exit exit;
  std::vector<std::string> lines;  ///< Of its output and its errors, without the empty ones.
};

Transcript transcript_of(const std::vector<std::string>& command);

}  // namespace gclab::bench::jvm
