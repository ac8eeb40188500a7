// Every -XX: flag that a JVM has, by name alone. One that no group declares is then a note and not an error,
// so that a pasted line works and a misspelt flag is still caught.
#pragma once

#include <memory>

#include <gclab/core/flags/flag.hpp>

namespace gclab::detail {

/// A group without effect. A flag that takes a value takes any. It is large, so make it only when needed.
std::unique_ptr<FlagGroup> all_jvm_flags(Dialect dialect);

}  // namespace gclab::detail
