// What word processors and web pages put in the place of plain characters. The eye cannot tell them apart, so
// a refusal has to.
#pragma once

#include <string>
#include <string_view>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

/// A sentence on the typographic dash, curly quote or invisible character in `text`; empty if it has none.
GCLAB_API std::string_view advise_on_typography(std::string_view text);

/// The refusal of `text`, with that sentence on a line of its own unless it is there already.
GCLAB_API std::string explain_typography(std::string_view refusal, std::string_view text);

/// A character that looks like a space or like nothing.
GCLAB_API bool holds_invisible(std::string_view text);

/// Throws ConfigError for an argument that could pass for a name, and so be misread in silence: one that
/// opens with a typographic dash, or has an invisible character at either end or before another option.
GCLAB_API void refuse_pasted(std::string_view argument);

}  // namespace gclab::detail
