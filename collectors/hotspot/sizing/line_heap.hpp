// How HotSpot's flags size a LineHeap, and the traits that every LineCollector has.
#pragma once

#include <gclab/collectors/hotspot/sizing/plan.hpp>
#include <gclab/collectors/toolkit/lines/line_heap.hpp>

namespace gclab::sizing {

inline void size_line_heap(Plan& plan) {
  size_whole_heap(plan);
  plan.reserved.derive(2 * *plan.heap.maximum, "the largest heap for blocks, and again for large objects");
}

inline LineHeap::Sizing line_heap_sizing(const FlagSet& all_flags) {
  const SizingFlags& flags = all_flags.get<SizingFlags>();
  return {*flags.min_heap_free_ratio, *flags.max_heap_free_ratio,
          flags.max_new_size.request().value_or(Bytes{SIZE_MAX})};
}

inline CollectorTraits line_heap_traits(std::string title, bool has_nursery) {
  CollectorTraits traits{
      .log_style = {.title = std::move(title),
                    .young = {"Nursery", "nursery"},
                    .old = {"Lines", "blocks and lines"}},
      .pins = true,
      .takes_conservative_roots = true,
      .walkable = false,
      .largest_tlab_object = MarkRegionSpace::kLargestObject,
      .size = size_line_heap,
      .heeds = {"MinHeapFreeRatio", "MaxHeapFreeRatio", "G1EvacuationFailureALot",
                "G1EvacuationFailureALotCount", "G1EvacuationFailureALotInterval"},
      .ignores = {"PromotionFailureALot", "PromotionFailureALotCount", "PromotionFailureALotInterval",
                  "UseAdaptiveNUMAChunkSizing", "NUMAChunkResizeWeight"}};
  if (has_nursery) traits.heeds.emplace_back("MaxNewSize");
  return traits;
}

}  // namespace gclab::sizing
