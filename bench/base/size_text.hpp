// Reads a size as people write one in a scenario or a study. Flags keep to HotSpot's narrower grammar.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gclab::bench {

/// A whole number with an optional unit in any letter case: 64, 64b, 64m, 64MB or 64MiB, for k, m, g and t,
/// which are powers of 1024. One that 64 bits cannot hold gives their largest value, which is past any limit.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace gclab::bench
