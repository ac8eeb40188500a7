// The two errors that gclab throws. A broken invariant is neither: see check.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <new>
#include <stdexcept>

#include <gclab/core/base/api.hpp>

namespace gclab {

/// Flags, or a request built on them, that cannot be honoured. The message names the cause.
class GCLAB_API ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why an allocation failed.
enum class Shortage : std::uint8_t {
  kHeap,
  kPermanent,
  kOverheadLimit,
  kThrashLimit,
  kCriticalSection,  ///< It needed a collection, which the mutator's own open section forbade.
  kSystem,           ///< The heap was allowed to grow, and the system refused it the memory.
  kArraySize         ///< No header can describe it.
};

/// In a JVM's words, where it has any.
constexpr const char* name_of(Shortage shortage) {
  constexpr std::array kNames{"Java heap space",
                              "PermGen space",
                              "GC overhead limit exceeded",
                              "GC thrash limit exceeded",
                              "Collection needed inside a critical section",
                              "System refused to commit memory",
                              "Requested array size exceeds VM limit"};
  return kNames.at(static_cast<std::size_t>(shortage));
}

/// The managed heap could not serve an allocation. It stays usable.
class GCLAB_API OutOfMemory : public std::bad_alloc {
 public:
  OutOfMemory() : OutOfMemory{Shortage::kHeap} {}
  explicit OutOfMemory(Shortage shortage);

  Shortage shortage() const { return shortage_; }
  const char* what() const noexcept override { return message_.data(); }

 private:
  Shortage shortage_;
  std::array<char, 96> message_{};  ///< Not a string, which could itself run out of memory.
};

}  // namespace gclab
