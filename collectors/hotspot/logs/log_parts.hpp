// What the classic and the unified log have in common: records, sizes, ages and the heap summary.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/events/log_style.hpp>

namespace gclab::detail {

/// Consecutive collections that HotSpot counts and prints as one. Never empty.
using LogRecord = std::span<const CollectionEvent>;

std::vector<LogRecord> records_of(const PauseEvent& pause, LogLayout layout);

inline bool is_full(const CollectionEvent& collection) { return collection.kind == CollectionKind::kFull; }

/// Such as an initial mark, a remark or a cleanup.
inline bool is_of_cycle(const CollectionEvent& collection) {
  return !collection.kind.is_young && !is_full(collection);
}

/// The heap as the collection left it, with the resize that followed.
inline const HeapUsage& settled(const CollectionEvent& collection) {
  return collection.resized ? *collection.resized : collection.after;
}

/// Of a space, a generation or the heap. As HotSpot counts, the last two leave out the to-space.
struct Occupancy {
  Bytes used;
  Bytes capacity;
};
Occupancy young_of(const HeapUsage& usage);
Occupancy old_of(const HeapUsage& usage);
Occupancy whole_of(const HeapUsage& usage);
Occupancy spaces_of(const HeapUsage& usage, SpaceRole role);

/// Such as "Abortable Preclean", for "abortable-preclean" or "abortable_preclean".
std::string title_case(std::string_view name);

/// Such as "- age   1:    2369560 bytes,    2369560 total", for each age that has survivors.
std::vector<std::string> age_rows(const Tenuring& tenuring);

/// Those of PrintFLSStatistics, in words.
std::vector<std::string> free_list_rows(const FreeBlocks& blocks, bool indexed_too);

/// Whose heap summary to follow.
enum class SummaryForm : std::uint8_t { kJdk7, kJdk8, kJdk8WithoutClassSpace, kJdk17 };

/// The rows below "Heap": each generation that has a space, and its spaces. That JDK's place for classes is
/// shown too, empty if the heap has none.
std::vector<std::string> summary_rows(HeapUsage usage, const LogStyle& style, SummaryForm form);

}  // namespace gclab::detail
