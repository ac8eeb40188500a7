// The two errors that gclab throws. A broken invariant is neither: see check.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <new>
#include <stdexcept>

#include <gclab/core/api.hpp>

namespace gclab {

/// Flags, or a request built on them, that cannot be honoured. The message names the cause.
class GCLAB_API ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why an allocation failed.
enum class Shortage : std::uint8_t { kHeap, kPermanent, kOverheadLimit };

/// In a JVM's words.
constexpr const char* name_of(Shortage shortage) {
  if (shortage == Shortage::kPermanent) return "PermGen space";
  return shortage == Shortage::kOverheadLimit ? "GC overhead limit exceeded" : "Java heap space";
}

/// The managed heap has no room, even after collecting. It stays usable.
class GCLAB_API OutOfMemory : public std::bad_alloc {
 public:
  OutOfMemory() = default;
  explicit OutOfMemory(Shortage shortage) : shortage_{shortage} {}

  Shortage shortage() const { return shortage_; }
  const char* what() const noexcept override {
    constexpr std::array kMessages{"the managed heap is out of memory",
                                   "the managed heap is out of memory: PermGen space",
                                   "the managed heap is out of memory: GC overhead limit exceeded"};
    return kMessages[static_cast<std::size_t>(shortage_)];
  }

 private:
  Shortage shortage_ = Shortage::kHeap;
};

}  // namespace gclab
