// A mistake in the Lisp program. The language cannot catch one, so it ends the run.
#pragma once

#include <stdexcept>
#include <string>

namespace lisp {

/// How deep reading, evaluating and printing may recurse. Optimised, that takes under 1 MiB of stack.
constexpr int kMaxDepth = 1000;

struct Error : std::runtime_error {
  explicit Error(const std::string& message, int at = 0) : std::runtime_error{message}, line{at} {}
  int line;  ///< Zero if the thrower does not know it.
};

}  // namespace lisp
