// A mistake in the Lisp program. The language cannot catch one, so it ends the run.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace lisp {

struct Error : std::runtime_error {
  explicit Error(const std::string& message, int at = 0) : std::runtime_error{message}, line{at} {}
  int line;  ///< Zero if the thrower does not know it.
};

/// Whether this thread has used 1 MiB of stack since it first asked. Whatever recurses asks at each level.
/// Counting levels would not do: a frame is ten times as large in some builds as in others.
inline bool stack_is_full() {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  thread_local const std::uintptr_t limit = here - (1 << 20);
  return here < limit;
}

}  // namespace lisp
