// A scenario file as lines of text, however its editor ended them.
#pragma once

#include <string>
#include <vector>

namespace gclab::bench::replay {

/// Without their ends, comments and byte-order mark. Throws if the file is unreadable, too long or no text.
std::vector<std::string> read_source_lines(const std::string& path);

}  // namespace gclab::bench::replay
