// A scenario file as lines of text, however its editor ended them.
#pragma once

#include <string>
#include <string_view>

namespace gclab::bench::replay {

/// Throws if the file is unreadable, too long or no text.
std::string read_source(const std::string& path);

/// Takes the first line off `rest`, and gives it without its end, comment and byte-order mark.
std::string_view take_line(std::string_view& rest);

/// For a message, which a stray file's first word should neither flood nor fill with control characters.
std::string shown(std::string_view word);

}  // namespace gclab::bench::replay
