// The two errors that gclab throws. A broken invariant is neither: see check.hpp.
#pragma once

#include <new>
#include <stdexcept>

#include <gclab/core/api.hpp>

namespace gclab {

/// Flags, or a request built on them, that cannot be honoured. The message names the cause.
class GCLAB_API ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The managed heap has no room, even after collecting. It stays usable.
class GCLAB_API OutOfMemory : public std::bad_alloc {
 public:
  const char* what() const noexcept override { return "the managed heap is out of memory"; }
};

}  // namespace gclab
