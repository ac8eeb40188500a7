#include <atomic>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <gclab/core/detail/mapping.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::detail {
namespace {

Span map(Address hint, Bytes size, int flags) {
  void* const start = mmap(hint.as<void>(), size.count, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return start == MAP_FAILED ? Span{} : Span::of(Address::of(start), size);
}

void unmap(Span pages) {
  if (!pages.empty()) munmap(pages.start.as<void>(), pages.size().count);
}

}  // namespace

Bytes base_page_size() { return {static_cast<std::size_t>(sysconf(_SC_PAGESIZE))}; }

std::optional<Mapping> Mapping::reserve_at(Address start, Bytes size) {
  Mapping mapping{map(start, size, MAP_FIXED_NOREPLACE)};
  // Kernels before 4.17 take the address as a hint.
  if (mapping.span_.start != start) return std::nullopt;
  return mapping;
}

std::optional<Mapping> Mapping::reserve_aligned(Bytes size, Bytes alignment) {
  size = align_up(size, base_page_size());
  if (alignment <= base_page_size()) alignment = base_page_size();
  const Span padded = map({}, size + alignment - base_page_size(), 0);
  if (padded.empty()) return std::nullopt;
  const Span kept = Span::of(align_up(padded.start, alignment), size);
  unmap({padded.start, kept.start});
  unmap({kept.end, padded.end});
  return Mapping{kept};
}

Mapping Mapping::zeroed(Bytes size, Bytes alignment, const char* purpose) {
  std::optional<Mapping> mapping = reserve_aligned(size, alignment);
  if (!mapping || !make_writable(mapping->span_)) {
    throw ConfigError{fmt::format("Could not reserve {}KB for {}", size / 1_KiB, purpose)};
  }
  return std::move(*mapping);
}

Mapping::~Mapping() { unmap(span_); }

bool Mapping::advise_huge_pages() const {
  return madvise(span_.start.as<void>(), span_.size().count, MADV_HUGEPAGE) == 0;
}

bool make_writable(Span pages) {
  return mprotect(pages.start.as<void>(), pages.size().count, PROT_READ | PROT_WRITE) == 0;
}

void make_inaccessible(Span pages) { mprotect(pages.start.as<void>(), pages.size().count, PROT_NONE); }

void discard(Span range) {
  const Span pages{align_up(range.start, base_page_size()), align_down(range.end, base_page_size())};
  if (pages.start < pages.end) madvise(pages.start.as<void>(), pages.size().count, MADV_DONTNEED);
}

void pre_touch(Span range) {
  const Bytes page = base_page_size();
  for (Address at = range.start; at < range.end; at = align_down(at, page) + page) {
    std::atomic_ref{*at.as<unsigned char>()}.fetch_add(0, std::memory_order_relaxed);
  }
}

}  // namespace gclab::detail
