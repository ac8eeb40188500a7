// A real program's `java` line, parted so that gclab's flags alone decide its heap.
//
// Invariant: the program's own arguments are never read or changed, even if they look like a JVM's options.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <gclab/core/flags/flag_set.hpp>

namespace gclab::bench::jvm {

struct ProgramLine {
  /// Reads its files of options, which like all its paths are relative to `where`. `known` has the flags that
  /// gclab would give to a replay. Throws ConfigError unless it is a `java` line that names a program.
  ProgramLine(std::span<const std::string> words, std::filesystem::path where, const FlagSet& known);

  std::filesystem::path folder;       ///< Empty for this process's.
  std::vector<std::string> flags;     ///< The -XX and -Xlog options that stay. gclab's own come after them.
  std::vector<std::string> rest;      ///< The other options, and then the program with its arguments.
  std::vector<std::string> warnings;  ///< One for each flag that is left out.

 private:
  void add_option(const std::string& word, const FlagSet& known);
};

}  // namespace gclab::bench::jvm
