// Tells gclab's own words from those of a pasted `java` line, among which they may stand anywhere.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

/// One dash and a letter, or one of the launcher's long options. That leaves "-", "-h" and negative numbers.
bool is_jvm_option(const std::string& word);

/// The command's name, which only a JVM's options may precede, and the other words.
std::pair<std::optional<std::string>, std::vector<std::string>> take_command(
    std::span<const std::string> words);

struct SortedWords {
  /// The options among `parameters` with their values, and a plain word for each positional one.
  std::vector<std::string> own;
  /// All the others, even a misspelt option: after `-jar`, it would be the program's.
  std::vector<std::string> java;
};
SortedWords sort_words(std::span<const std::string> words, std::span<const Parameter> parameters);

}  // namespace gclab::bench
