// The words of a command, or some of them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gclab::bench {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// To gclab's own words, which end where a program's line begins.
inline void add_options(Words& words, const Words& more) {
  words.insert(std::ranges::find(words, "--"), more.begin(), more.end());
}

inline bool any_starts_with(const Words& words, std::string_view start) {
  return std::ranges::any_of(words, [&](const std::string& word) { return word.starts_with(start); });
}

inline bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

}  // namespace gclab::bench
