// Turns source text into lists.
//
// Invariant: each list that it makes ends in the empty list, and each pair knows the line of its car.
#pragma once

#include <string_view>

#include "symbols.hpp"

namespace lisp {

/// The list of all expressions in `text`. Throws Error.
Ref read_program(const Values& values, SymbolTable& symbols, std::string_view text);

}  // namespace lisp
