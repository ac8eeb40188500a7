// A range of anonymous virtual memory that costs nothing until it is touched.
#pragma once

#include <optional>
#include <utility>

#include <gclab/core/units.hpp>

namespace gclab::detail {

Bytes base_page_size();

class Mapping {
 public:
  /// Inaccessible until committed. Null if the system has no such range free.
  static std::optional<Mapping> reserve_at(Address start, Bytes size);
  static std::optional<Mapping> reserve_aligned(Bytes size, Bytes alignment);
  /// Zeroed and writable. Throws ConfigError, which names `purpose`.
  static Mapping zeroed(Bytes size, Bytes alignment, const char* purpose);

  Mapping(Mapping&& other) noexcept : span_{std::exchange(other.span_, {})} {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(span_, other.span_);
    return *this;
  }
  ~Mapping();

  Span span() const { return span_; }
  /// False if the kernel has no transparent huge pages.
  bool advise_huge_pages() const;

 private:
  explicit Mapping(Span span) : span_{span} {}
  Span span_;
};

[[nodiscard]] bool make_writable(Span pages);
void make_inaccessible(Span pages);
/// Returns the pages that lie wholly inside to the system. They read as zero afterwards.
void discard(Span range);
/// Faults in every page that the range touches, and leaves its contents alone.
void pre_touch(Span range);

}  // namespace gclab::detail
