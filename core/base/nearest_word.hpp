// Finds what a misspelt name was meant to be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

GCLAB_API bool equal_ignoring_case(std::string_view a, std::string_view b);

/// The candidate fewest edits away from `word`, ignoring case; nothing if none is near enough to be a slip.
GCLAB_API std::optional<std::string> nearest_word(std::string_view word,
                                                  std::span<const std::string> candidates);

}  // namespace gclab::detail
