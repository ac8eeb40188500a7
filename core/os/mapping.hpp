// A range of anonymous virtual memory that costs nothing until it is touched.
#pragma once

#include <optional>
#include <utility>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::detail {

enum class Access : std::uint8_t { kNone, kRead, kWrite };

class GCLAB_API Mapping {
 public:
  // These three are inaccessible at first, and null if the system has no such range free.

  static std::optional<Mapping> reserve_at(Address start, Bytes size);
  static std::optional<Mapping> reserve_aligned(Bytes size, Bytes alignment);
  /// Also sets aside enough pages of that size in the hugetlb pool. `range` is whole pages.
  static std::optional<Mapping> reserve_from_pool(Span range, Bytes page);

  /// Throws ConfigError, which names `purpose`.
  static Mapping zeroed(Bytes size, Bytes alignment, const char* purpose, Access access = Access::kWrite);

  Mapping() = default;
  Mapping(Mapping&& other) noexcept : span_{std::exchange(other.span_, {})} {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(span_, other.span_);
    return *this;
  }
  ~Mapping();

  Span span() const { return span_; }
  /// Keeps what is below `middle`, and returns the rest.
  Mapping split_at(Address middle) { return Mapping{{middle, std::exchange(span_.end, middle)}}; }

 private:
  explicit Mapping(Span span) : span_{span} {}
  Span span_;
};

// All of these take whole pages.

/// False if the system refuses.
bool protect(Span pages, Access access);
/// Returns them to the system. They keep their NUMA policy, and read as zero afterwards.
void discard(Span pages);
/// Faults them in and leaves their contents alone. False where a touch would have raised SIGBUS.
bool populate(Span pages);
/// The same, shared out in multiples of `page` among at most `threads` threads, the caller included. Which
/// thread takes a page does not affect a range that has a NUMA policy.
bool pre_touch(Span pages, Bytes page, unsigned threads);
/// Puts new, writable base pages in their place, under the same NUMA policy.
bool replace_with_base_pages(Span pages);
/// Puts a part of a file in their place: read-only and shared with other processes, or copied on writing.
bool map_file(Span pages, int descriptor, Bytes offset, Access access);
/// Asks for transparent huge pages.
void advise_huge_pages(Span pages);

}  // namespace gclab::detail
