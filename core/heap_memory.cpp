#include <algorithm>
#include <fstream>
#include <string>

#include <fmt/core.h>

#include <gclab/core/errors.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/heap_memory.hpp>
#include <gclab/core/sizes.hpp>

namespace gclab {
namespace {

using detail::Mapping;

constexpr Bytes kHeapAlignment = 2_MiB;
constexpr unsigned kWordShift = 3;

constexpr Bytes reach_of(unsigned shift) { return 4_GiB * (std::size_t{1} << shift); }

struct Reservation {
  std::optional<Mapping> mapping;
  Bytes guard;
  ReferenceFormat format;
};

/// Tries downward from the ceiling: another heap or a sanitizer may have taken part of the range.
std::optional<Mapping> reserve_between(Address floor, Address ceiling, Bytes size) {
  const Bytes step = std::max(size, 256_MiB);
  for (Bytes below = size; floor <= ceiling && below <= ceiling - floor; below += step) {
    if (auto mapping = Mapping::reserve_at(ceiling - below, size)) return mapping;
  }
  return std::nullopt;
}

Reservation reserve(Bytes size, bool compressed, Address floor) {
  if (!compressed) return {Mapping::reserve_aligned(size, kHeapAlignment)};
  for (const unsigned shift : {0U, kWordShift}) {
    if (auto mapping = reserve_between(floor, Address{reach_of(shift).count}, size)) {
      return {std::move(mapping), 0_B, ReferenceFormat{{.shift = shift}}};
    }
  }
  // The guard keeps objects off the base, which would encode as null.
  auto mapping = Mapping::reserve_aligned(kHeapAlignment + size, reach_of(kWordShift));
  const std::uintptr_t base = mapping ? mapping->span().start.bits : 0;
  return {std::move(mapping), kHeapAlignment, ReferenceFormat{{.base = base, .shift = kWordShift}}};
}

/// Zero if the kernel has them switched off, in which case madvise still succeeds.
Bytes transparent_huge_page_size() {
  std::string modes;
  std::getline(std::ifstream{"/sys/kernel/mm/transparent_hugepage/enabled"}, modes);
  Bytes size;
  std::ifstream{"/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"} >> size.count;
  return modes.find("[never]") == std::string::npos ? size : 0_B;
}

}  // namespace

HeapMemory::HeapMemory(const HeapSizes& sizes, const FlagSet& flags)
    : page_size_{detail::base_page_size()}, pre_touch_{*flags.get<MemoryFlags>().always_pre_touch} {
  const auto& memory_flags = flags.get<MemoryFlags>();
  const Bytes size = align_up(sizes.heap.maximum, kHeapAlignment);
  const Address floor{std::max(*memory_flags.heap_base_min_address, kHeapAlignment).count};
  Reservation reservation = reserve(size, sizes.compressed_refs, floor);
  if (!reservation.mapping) {
    throw ConfigError{fmt::format("Could not reserve enough space for {}KB object heap", size / 1_KiB)};
  }
  mapping_ = std::move(reservation.mapping);
  reserved_ = Span::of(mapping_->span().start + reservation.guard, sizes.heap.maximum);
  format_ = reservation.format;
  if (*memory_flags.use_transparent_huge_pages && mapping_->advise_huge_pages()) {
    page_size_ = std::max(page_size_, transparent_huge_page_size());
  }
}

bool HeapMemory::commit(Span part) {
  if (!detail::make_writable(part)) return false;
  if (pre_touch_) {
    detail::pre_touch(part);
    for (const Table& table : tables_) detail::pre_touch(entries_of(table, part));
  }
  return true;
}

Span HeapMemory::commit_initial(Span part) {
  if (!commit(part)) {
    throw ConfigError{
        fmt::format("Could not commit {}KB of the initial heap; lower -Xms", part.size() / 1_KiB)};
  }
  return part;
}

void HeapMemory::uncommit(Span part) {
  detail::discard(part);
  detail::make_inaccessible(part);
  for (const Table& table : tables_) detail::discard(entries_of(table, part));
}

Address HeapMemory::add_table(Bytes grain, Bytes entry_size) {
  // One entry more, so that the heap's end has one.
  const Bytes size = align_up(entry_size * (reserved_.size() / grain + 1), page_size_);
  Mapping storage = Mapping::zeroed(size, page_size_, "a side table of the heap");
  if (page_size_ > detail::base_page_size()) storage.advise_huge_pages();
  return tables_.emplace_back(Table{std::move(storage), grain, entry_size}).storage.span().start;
}

Span HeapMemory::entries_of(const Table& table, Span part) const {
  const auto entry = [&](Address at) {
    return table.storage.span().start + table.entry_size * ((at - reserved_.start) / table.grain);
  };
  return {entry(part.start), entry(part.end)};
}

}  // namespace gclab
