// What holds of any sizes that flags come to: they are aligned, ordered and within the heap, and none has
// wrapped round.
#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include <gclab/core/memory/sizes.hpp>

namespace gclab::test {

inline bool is_aligned(const HeapSizes& sizes, Bytes size) { return size.count % sizes.alignment.count == 0; }

inline std::string_view flaw_in_generations(const HeapSizes& sizes) {
  for (const auto bound : {&SizeRange::minimum, &SizeRange::initial, &SizeRange::maximum}) {
    if (sizes.young.*bound + sizes.old.*bound != sizes.heap.*bound) return "young and old are not the heap";
  }
  if (sizes.eden_initial + sizes.survivor_initial * 2 != sizes.young.initial)
    return "eden and the survivors are not young";
  for (const Bytes space : {sizes.eden_initial, sizes.eden_max, sizes.survivor_initial, sizes.survivor_max}) {
    if (!is_aligned(sizes, space)) return "a space is not aligned";
    if (space >= sizes.young.maximum) return "a space is not within young";
  }
  if (sizes.survivor_initial == 0_B) return "the survivors are empty";
  const auto warns = [](const std::string& text) { return text.find("no room for eden") != text.npos; };
  return sizes.eden_initial == 0_B && std::ranges::none_of(sizes.warnings, warns) ? "eden is empty" : "";
}

/// The first rule that they break, or nothing.
inline std::string_view flaw_in(const HeapSizes& sizes) {
  if (sizes.alignment == 0_B || sizes.alignment.count % (64_KiB).count != 0) return "the grain is wrong";
  for (const SizeRange& range : {sizes.heap, sizes.young, sizes.old, sizes.apart}) {
    if (range.minimum > range.initial || range.initial > range.maximum) return "a range is out of order";
    if (range.maximum > 4096_GiB) return "a size is past the limit";
    if (!is_aligned(sizes, range.minimum) || !is_aligned(sizes, range.initial) ||
        !is_aligned(sizes, range.maximum))
      return "a range is not aligned";
  }
  if (sizes.heap.minimum == 0_B) return "the heap is empty";
  if (sizes.compressed_refs &&
      sizes.heap.maximum + sizes.apart.maximum >= 4_GiB * sizes.object_alignment.count)
    return "compressed references do not reach all of the heap";
  if (std::max(sizes.parallel_gc_threads, sizes.conc_gc_threads) > 1024) return "there are too many workers";
  if (sizes.young_name.empty()) return "";
  if (sizes.region_size == 0_B) return flaw_in_generations(sizes);
  return std::has_single_bit(sizes.region_size.count) && sizes.region_size == sizes.alignment
             ? ""
             : "the heap is not whole regions";
}

}  // namespace gclab::test
