#include <algorithm>
#include <locale>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/hotspot/logs/log_parts.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab::detail {
namespace {

bool is_of_young(const SpaceUsage& space) {
  return space.role.counts_as == CountsAs::kYoung || space.role.counts_as == CountsAs::kCopyReserve;
}

bool is_archived(const SpaceUsage& space) { return space.role.counts_as == CountsAs::kArchive; }

std::string bounds(const std::vector<Address>& addresses, std::string_view separator) {
  std::vector<std::uintptr_t> bits(addresses.size());
  std::ranges::transform(addresses, bits.begin(), &Address::bits);
  return fmt::format("[{:#018x})", fmt::join(bits, separator));
}

std::string space_row(std::string_view label, const SpaceUsage& space, LogLayout layout) {
  const bool nested = layout != LogLayout::kFlat;
  const Bytes capacity = space.range.size();
  const std::size_t percent = capacity == 0_B ? 0 : space.used() * 100 / capacity;

  std::vector addresses{space.range.start, space.top, space.range.end};
  if (nested && !is_of_young(space)) {
    // Tenured also shows where its next card starts.
    addresses.insert(addresses.end() - 1, align_up(space.top, kCardSize));
  }
  return fmt::format("  {} space {}K, {:{}}% used {}", label, capacity / 1_KiB, percent, nested ? 3 : 1,
                     bounds(addresses, nested ? ", " : ","));
}

std::string label_of(SpaceRole role, LogLayout layout) {
  if (role == SpaceRole::kOld || role == hotspot::kPermanent)
    return layout == LogLayout::kFlat ? "object" : " the";
  return fmt::format("{:4}", role.name);
}

/// The young one lists its copy reserve too.
void add_generation(std::vector<std::string>& rows, const HeapUsage& usage, const LogStyle& style,
                    const GenerationNames& names, CountsAs generation) {
  std::vector<SpaceUsage> spaces = usage.spaces;
  std::erase_if(spaces, [&](const SpaceUsage& space) {
    return (is_of_young(space) ? CountsAs::kYoung : space.role.counts_as) != generation;
  });
  if (spaces.empty()) return;

  Span reserved = spaces.front().generation;
  Bytes committed;  // Shown in one piece, as HotSpot has it.
  for (const SpaceUsage& space : spaces) {
    reserved = {std::min(reserved.start, space.generation.start),
                std::max(reserved.end, space.generation.end)};
    committed += space.range.size();
  }
  rows.push_back(fmt::format(" {:{}} total {}K, used {}K {}", names.summary,
                             style.layout == LogLayout::kFlat ? 15 : 20, usage.capacity(generation) / 1_KiB,
                             usage.used(generation) / 1_KiB,
                             bounds({reserved.start, reserved.start + committed, reserved.end}, ", ")));
  for (const SpaceUsage& space : spaces) {
    if (space.free_blocks) continue;  // Its top says nothing.
    rows.push_back(space_row(label_of(space.role, style.layout), space, style.layout));
    for (const auto& [node, range, top] : space.chunks)
      rows.push_back(space_row(fmt::format("  lgrp {}", node), {space.role, range, top}, style.layout));
  }
}

std::vector<std::string> region_rows(const RegionUsage& regions, Occupancy heap, SummaryForm form) {
  const auto& [start, end] = regions.reserved;
  std::vector addresses{start, end};
  if (form != SummaryForm::kJdk17) addresses.insert(addresses.begin() + 1, start + heap.capacity);
  const std::size_t young = regions.eden + regions.survivor;
  return {
      fmt::format(" garbage-first heap   total {}K, used {}K {}", heap.capacity / 1_KiB, heap.used / 1_KiB,
                  bounds(addresses, ", ")),
      fmt::format("  region size {}K, {} young ({}K), {} survivors ({}K)", regions.size / 1_KiB, young,
                  regions.size * young / 1_KiB, regions.survivor, regions.size * regions.survivor / 1_KiB)};
}

}  // namespace

std::vector<LogRecord> records_of(const PauseEvent& pause, LogLayout layout) {
  std::vector<LogRecord> records;
  for (const CollectionEvent& collection : pause.collections) {
    if (layout == LogLayout::kNested && collection.escalated && !records.empty()) {
      records.back() = {records.back().data(), records.back().size() + 1};
    } else {
      records.emplace_back(&collection, 1);
    }
  }
  return records;
}

Occupancy young_of(const HeapUsage& usage) { return {usage.young_used(), usage.young_capacity()}; }

Occupancy old_of(const HeapUsage& usage) { return {usage.old_used(), usage.old_capacity()}; }

Occupancy whole_of(const HeapUsage& usage) {
  return {usage.young_used() + usage.old_used(), usage.young_capacity() + usage.old_capacity()};
}

Occupancy spaces_of(const HeapUsage& usage, SpaceRole role) {
  return {usage.used(role), usage.capacity(role)};
}

std::string title_case(std::string_view name) {
  std::string title;
  bool starts_word = true;
  for (const char letter : name) {
    const bool is_gap = letter == '-' || letter == '_' || letter == ' ';
    const bool is_first = std::exchange(starts_word, is_gap);
    title += is_gap ? ' ' : is_first ? std::toupper(letter, std::locale::classic()) : letter;
  }
  return title;
}

std::vector<std::string> age_rows(const Tenuring& tenuring) {
  std::vector<std::string> rows;
  Bytes total;
  for (std::size_t age = 1; age < tenuring.bytes_by_age.size(); ++age) {
    const Bytes size = tenuring.bytes_by_age[age];
    total += size;
    if (size == 0_B) continue;
    rows.push_back(fmt::format("- age {:3}: {:10} bytes, {:10} total", age, size.count, total.count));
  }
  return rows;
}

std::vector<std::string> free_list_rows(const FreeBlocks& blocks, bool indexed_too) {
  std::vector<std::string> rows;
  const auto add = [&](std::string_view name, const BlockFigures& figures) {
    rows.push_back(fmt::format("Statistics for {}:", name));
    rows.push_back(std::string(rows.back().size(), '-'));
    rows.push_back(fmt::format("Total Free Space: {}", figures.total / kWord));
    rows.push_back(fmt::format("Max   Chunk Size: {}", figures.largest / kWord));
    rows.push_back(fmt::format("Number of Blocks: {}", figures.count));
    if (figures.count > 0)
      rows.push_back(fmt::format("Av.  Block  Size: {}", figures.total / kWord / figures.count));
  };
  add("BinaryTreeDictionary", blocks.dictionary);
  if (!indexed_too) return rows;
  add("IndexedFreeLists", blocks.indexed);
  rows.push_back(fmt::format(" free={} frag={:.4f}", blocks.total() / kWord, blocks.fragmentation));
  return rows;
}

std::vector<std::string> summary_rows(HeapUsage usage, const LogStyle& style, SummaryForm form) {
  if (form == SummaryForm::kJdk7 && usage.capacity(hotspot::kPermanent) == 0_B)
    usage.spaces.insert(std::ranges::find_if(usage.spaces, is_archived), {.role = hotspot::kPermanent});
  std::vector<std::string> rows;
  if (usage.regions) {
    rows = region_rows(*usage.regions, whole_of(usage), form);
  } else {
    add_generation(rows, usage, style, style.young, CountsAs::kYoung);
    add_generation(rows, usage, style, style.old, CountsAs::kOld);
  }
  add_generation(rows, usage, style, style.permanent, CountsAs::kApart);
  for (const SpaceUsage& space : usage.spaces) {
    if (is_archived(space))
      rows.push_back(space_row(fmt::format("{:>4}", space.role.name), space, LogLayout::kNested));
  }
  // JDK 7 says so for Serial's permanent generation, the only one that it can share. G1 has the same.
  const bool could_share = style.layout != LogLayout::kFlat && !usage.free_blocks();
  if (could_share && usage.spaces.back().role == hotspot::kPermanent)
    rows.emplace_back("No shared spaces configured.");
  if (form == SummaryForm::kJdk7) return rows;
  const std::string figures =
      fmt::format("used 0K, {}committed 0K, reserved 0K", form == SummaryForm::kJdk17 ? "" : "capacity 0K, ");
  rows.push_back(" Metaspace       " + figures);
  if (form != SummaryForm::kJdk8WithoutClassSpace) rows.push_back("  class space    " + figures);
  return rows;
}

}  // namespace gclab::detail
