#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/warnings.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/memory/sizes.hpp>
#include <gclab/core/os/mapping.hpp>
#include <gclab/core/os/page_sizes.hpp>

namespace gclab {
namespace {

using detail::Access;
using detail::LowerSpaces;

/// For a collection's own lists and buffers. It cannot recover if one is refused.
constexpr Bytes kHeadroom = 8_MiB;

/// Zero, with a warning, if the kernel has no such pool.
Bytes choose_pool(Bytes wanted, Warnings& warnings) {
  const std::vector<Bytes> sizes = detail::pool_page_sizes();
  if (wanted == 0_B && !sizes.empty()) return sizes.front();
  if (std::ranges::count(sizes, wanted) > 0) return wanted;
  std::vector<std::size_t> kibibytes(sizes.size());
  std::ranges::transform(sizes, kibibytes.begin(), [](Bytes size) { return size / 1_KiB; });
  warnings.add(
      sizes.empty()
          ? "UseLargePages: the kernel has no hugetlb pools; using base pages"
          : fmt::format("LargePageSizeInBytes={}: the kernel's large pages are {}k; using base pages",
                        wanted.count, fmt::join(kibibytes, "k and ")),
      warning_code::kBasePages);
  return 0_B;
}

}  // namespace

HeapMemory::HeapMemory(const HeapSizes& sizes, const MemoryFlags& flags, Warnings& warnings,
                       const LowerSpaces& lower, const ForcedPaths& forced)
    : warnings_{warnings},
      forced_{forced},
      page_size_{detail::base_page_size()},
      pre_touch_{*flags.always_pre_touch},
      touching_threads_{sizes.parallel_gc_threads},
      machine_memory_{sizes.machine_memory} {
  if ((lower.shared == 0_B || !reserve(sizes, flags, lower)) &&
      !reserve(sizes, flags, {.apart = lower.apart})) {
    throw ConfigError{fmt::format("Could not reserve enough space for {}KB object heap",
                                  (sizes.reserved + lower.apart) / 1_KiB)};
  }
  if (flags.pages_wanted() != PageKind::kTransparentHuge) return;
  if (const Bytes size = detail::transparent_huge_page_size(); size != 0_B) {
    page_kind_ = PageKind::kTransparentHuge;
    page_size_ = size;
    detail::advise_huge_pages(reservation_.heap.span());
  } else {
    warnings_.add("UseTransparentHugePages: the kernel has them switched off; using base pages",
                  warning_code::kBasePages);
  }
}

bool HeapMemory::reserve(const HeapSizes& sizes, const MemoryFlags& flags, const LowerSpaces& lower) {
  const Bytes size = lower.shared + lower.apart + sizes.reserved;
  const auto origin = lower.shared != 0_B ? std::optional{lower.shared_origin} : std::nullopt;
  const auto attempt = [&](Bytes pool_page) {
    auto reservation = detail::Reservation::make({size,
                                                  sizes.compressed_refs,
                                                  sizes.object_alignment,
                                                  {flags.heap_base_min_address->count},
                                                  pool_page,
                                                  origin,
                                                  sizes.immediate_bits});
    if (!reservation) return false;
    reservation_ = std::move(*reservation);
    apart_start_ = reservation_.heap.span().start + lower.shared;
    reserved_ = Span::of(apart_start_ + lower.apart, sizes.reserved);
    return true;
  };
  const bool wants_pool = flags.pages_wanted() == PageKind::kHugetlb;
  if (const Bytes page = wants_pool ? choose_pool(*flags.large_page_size, warnings_) : 0_B; page != 0_B) {
    if (attempt(page)) {
      page_kind_ = PageKind::kHugetlb;
      page_size_ = page;
      return true;
    }
    if (origin) return false;  // Large pages come before sharing.
    warnings_.add(
        fmt::format("Failed to reserve large pages memory: the heap needs {} free pages of {}k in the "
                    "hugetlb pool; using base pages",
                    align_up(size, page) / page, page / 1_KiB),
        warning_code::kBasePages);
  }
  return attempt(0_B);
}

void HeapMemory::set_shared_writable(Span objects) {
  shared_writable_ = objects;
  ever_committed_ = enclosing(objects, 64_KiB);
}

Bytes HeapMemory::side_table_bytes() const {
  const std::scoped_lock lock{committing_};
  Bytes sum;
  for (const Table& table : tables_) sum += table.entry_size * (committed_ / table.grain);
  return sum;
}

bool HeapMemory::commit(Span part, Use use) {
  const bool granted = !forced_.is_due(ForcedPath::kCommitFailure) && ask_system_for(part, use);
  if (!granted) ++refusals_.at(apart().contains(part.start) ? 1 : 0);
  return granted;
}

bool HeapMemory::ask_system_for(Span part, Use use) {
  const std::scoped_lock lock{committing_};
  const bool touches = pre_touch_ && use == Use::kHeap;
  // The kernel would grant it, and then kill the process for touching it.
  if (touches && page_kind_ != PageKind::kHugetlb && committed_ - spare_ + part.size() > machine_memory_)
    return false;
  // Held meanwhile, so that the heap never takes the last that the system will give.
  const auto headroom = detail::Mapping::reserve_aligned(kHeadroom, 0_B);
  if (!headroom || !detail::protect(headroom->span(), Access::kWrite)) return false;
  if (!std::ranges::all_of(tables_, [&](const Table& table) { return commit_entries(table, part); }))
    return false;
  const Span pages = enclosing(part, commit_grain());
  if (!detail::protect(pages, Access::kWrite) || !back(pages, touches)) return false;
  committed_ += part.size();
  if (use == Use::kSpare) spare_ += part.size();
  const Span hull = ever_committed_.empty() ? part : ever_committed_;
  ever_committed_ = {std::min(hull.start, part.start), std::max(hull.end, part.end)};
  return true;
}

// In base pages, since a huge one can be many times the table. The kernel still puts one wherever all of it
// is writable.
bool HeapMemory::commit_entries(const Table& table, Span part) const {
  const Span entries = enclosing(entries_of(table, enclosing(part, table.grain)), detail::base_page_size());
  return detail::protect(entries, Access::kWrite) &&
         (!pre_touch_ || detail::pre_touch(entries, page_size_, touching_threads_));
}

bool HeapMemory::back(Span pages, bool touches) {
  if (page_kind_ != PageKind::kHugetlb)
    return !touches || detail::pre_touch(pages, page_size_, touching_threads_);

  // A cgroup or cpuset may still deny pages that the pool has set aside, and a touch would raise SIGBUS.
  if (detail::pre_touch(pages, page_size_, touching_threads_)) return true;
  warnings_.add(
      "Failed to commit large pages memory, which a cgroup may limit; using base pages for the rest",
      warning_code::kBasePages);
  for (Address start = pages.start; start < pages.end; start += page_size_) {
    const Span page = Span::of(start, page_size_);
    if (detail::populate(page)) continue;
    // A page that could not be faulted in holds nothing yet.
    if (!detail::replace_with_base_pages(page)) return false;
    if (touches) detail::populate(page);
  }
  return true;
}

Span HeapMemory::commit_initial(Span part) {
  if (!ask_system_for(part, Use::kHeap)) {
    throw ConfigError{
        fmt::format("Could not commit {}KB of the initial heap; lower -Xms", part.size() / 1_KiB)};
  }
  return part;
}

void HeapMemory::uncommit(Span part) {
  const auto give_up = [](Span pages, Access access) {
    detail::discard(pages);
    detail::protect(pages, access);
  };
  give_up(enclosed(part, commit_grain()), Access::kNone);
  for (const Table& table : tables_)
    give_up(enclosed(entries_of(table, part), detail::base_page_size()), Access::kRead);
  const std::scoped_lock lock{committing_};
  committed_ -= part.size();
}

// The pool's pages are this heap's anyway, and touching one again might raise SIGBUS.
void HeapMemory::release(Span part) const {
  if (page_kind_ != PageKind::kHugetlb) detail::discard(enclosed(part, commit_grain()));
}

void HeapMemory::renew(Span part) {
  const Span pages = enclosed(part, commit_grain());
  detail::discard(pages);
  back(pages, pre_touch_);
}

void HeapMemory::place_with(std::function<void(Span)> place) {
  place_ = std::move(place);
  place_(reservation_.heap.span());
}

/// The kernel splits no hugetlb page.
Bytes HeapMemory::commit_grain() const {
  return page_kind_ == PageKind::kHugetlb ? page_size_ : detail::base_page_size();
}

Address HeapMemory::add_table(Bytes grain, Bytes entry_size) {
  // One entry more, so that the heap's end has one.
  const Bytes size = entry_size * (whole().size() / grain + 1);
  // Tables take nothing from the pool.
  const bool fills_huge_page = page_kind_ == PageKind::kTransparentHuge && size >= page_size_;
  auto storage = detail::Mapping::zeroed(size, fills_huge_page ? page_size_ : 0_B, "a side table of the heap",
                                         Access::kRead);
  if (page_kind_ != PageKind::kBase) detail::advise_huge_pages(storage.span());
  if (place_) place_(storage.span());
  Table table{std::move(storage), grain, entry_size};
  if (!ever_committed_.empty() && !commit_entries(table, ever_committed_))
    throw ConfigError{"Could not commit a side table of the heap; lower -Xms"};
  return tables_.emplace_back(std::move(table)).storage.span().start;
}

Span HeapMemory::entries_of(const Table& table, Span part) const {
  const auto entry = [&](Address at) {
    return table.storage.span().start + table.entry_size * ((at - whole().start) / table.grain);
  };
  return {entry(part.start), entry(part.end)};
}

}  // namespace gclab
