// Tells one build of the running program from another, for an embedder that gives its archives no identity.
#pragma once

#include <string>

namespace gclab::detail {

/// Of the executable, and of the library that holds `caller` if one does: a runtime may be a library that
/// some launcher loads. gclab's own build is no part of it. Throws ConfigError if a file cannot be read.
std::string program_identity(const void* caller);

}  // namespace gclab::detail
