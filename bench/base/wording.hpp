// Pieces of text that the messages of several commands share.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gclab::bench {

/// Such as "1 cell" or "2 cells".
std::string counted(std::size_t count, std::string_view noun);

/// `did you mean "NAME"? ` with its space, or nothing if none of the names is near the word.
std::string did_you_mean(std::string_view word, std::span<const std::string> names);

/// One line that a POSIX shell, or split_flags(), splits into these words.
std::string shell_command(std::span<const std::string> words);

}  // namespace gclab::bench
