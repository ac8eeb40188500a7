#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <future>
#include <vector>

#include <fmt/format.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/libc.hpp>
#include <gclab/core/os/mapping.hpp>
#include <gclab/core/os/page_sizes.hpp>

namespace gclab::detail {
namespace {

Span map(Address hint, Bytes size, int flags) {
  void* const start =
      mmap(hint.as<void>(), size.count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return start == MAP_FAILED ? Span{} : Span::of(Address::of(start), size);
}

void unmap(Span pages) {
  if (!pages.empty()) munmap(pages.start.as<void>(), pages.size().count);
}

bool advise(Span pages, int advice) {
  return madvise(pages.start.as<void>(), pages.size().count, advice) == 0;
}

}  // namespace

std::optional<Mapping> Mapping::reserve_at(Address start, Bytes size) {
  Mapping mapping{map(start, size, MAP_NORESERVE | MAP_FIXED_NOREPLACE)};
  // Kernels before 4.17 take the address as a hint.
  if (mapping.span_.start != start) return std::nullopt;
  return mapping;
}

std::optional<Mapping> Mapping::reserve_aligned(Bytes size, Bytes alignment) {
  const Bytes page = base_page_size();
  alignment = std::max(alignment, page);
  if (Bytes most; __builtin_add_overflow(size.count, alignment.count, &most.count)) return std::nullopt;
  size = align_up(size, page);
  const Span padded = map({}, size + alignment - page, MAP_NORESERVE);
  if (padded.empty()) return std::nullopt;
  const Span kept = Span::of(align_up(padded.start, alignment), size);
  unmap({padded.start, kept.start});
  unmap({kept.end, padded.end});
  return Mapping{kept};
}

std::optional<Mapping> Mapping::reserve_from_pool(Span range, Bytes page) {
  // Without MAP_NORESERVE, so that a short pool fails here and not at a touch. Never MAP_FIXED over a
  // reservation, which a failure would leave unmapped.
  Mapping mapping{map(range.start, range.size(),
                      MAP_FIXED_NOREPLACE | MAP_HUGETLB | std::countr_zero(page.count) << MAP_HUGE_SHIFT)};
  if (mapping.span_ != range) return std::nullopt;
  return mapping;
}

Mapping Mapping::zeroed(Bytes size, Bytes alignment, const char* purpose, Access access) {
  std::optional<Mapping> mapping = reserve_aligned(size, alignment);
  if (!mapping || !protect(mapping->span_, access)) {
    throw ConfigError{fmt::format("Could not reserve {}KB for {}", size / 1_KiB, purpose)};
  }
  return std::move(*mapping);
}

Mapping::~Mapping() { unmap(span_); }

bool protect(Span pages, Access access) {
  constexpr std::array kProtections{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  return mprotect(pages.start.as<void>(), pages.size().count,
                  kProtections.at(static_cast<std::size_t>(access))) == 0;
}

void discard(Span pages) { advise(pages, MADV_DONTNEED); }

bool populate(Span pages) {
  if (advise(pages, MADV_POPULATE_WRITE)) return true;
  if (errno != EINVAL) return false;
  // Kernels before 5.14.
  for (Address at = pages.start; at < pages.end; at += base_page_size())
    std::atomic_ref{*at.as<unsigned char>()}.fetch_add(0, std::memory_order_relaxed);
  return true;
}

bool replace_with_base_pages(Span pages) {
  constexpr unsigned long kMaxNodes = 1024;
  int policy = MPOL_DEFAULT;
  std::array<std::uint64_t, kMaxNodes / 64> nodes{};
  syscall(SYS_get_mempolicy, &policy, nodes.data(), kMaxNodes, pages.start.bits, MPOL_F_ADDR);
  if (map(pages.start, pages.size(), MAP_NORESERVE | MAP_FIXED).empty()) return false;
  syscall(SYS_mbind, pages.start.bits, pages.size().count, policy, nodes.data(), kMaxNodes + 1, 0);
  return protect(pages, Access::kWrite);
}

bool map_file(Span pages, int descriptor, Bytes offset, Access access) {
  const bool copied = access == Access::kWrite;
  return mmap(pages.start.as<void>(), pages.size().count, copied ? PROT_READ | PROT_WRITE : PROT_READ,
              MAP_FIXED | (copied ? MAP_PRIVATE : MAP_SHARED | MAP_POPULATE), descriptor,
              static_cast<off_t>(offset.count)) != MAP_FAILED;
}

void advise_huge_pages(Span pages) { advise(pages, MADV_HUGEPAGE); }

// Not on the workers: the heap is committed before they exist, and by one of them during a promotion.
bool pre_touch(Span pages, Bytes page, unsigned threads) {
  constexpr Bytes kWorthAThread = 16_MiB;
  const Bytes share = align_up(std::max(kWorthAThread, pages.size() / std::max(threads, 1U) + 1_B), page);
  std::vector<std::future<bool>> helpers;
  for (; pages.size() > share; pages.start += share) {
    // Deferred, and so run by the caller, only if the system refuses a thread.
    helpers.push_back(
        std::async(std::launch::async | std::launch::deferred, populate, Span::of(pages.start, share)));
  }
  bool all = populate(pages);
  for (std::future<bool>& helper : helpers) all &= helper.get();
  return all;
}

}  // namespace gclab::detail
