#include <gclab/collectors/hotspot/generational/serial_mark_compact.hpp>

namespace gclab {
namespace {

/// Keeps dead runs, from the bottom up, until one does not fit the allowance. That one is reclaimed whole.
std::size_t regions_within(Bytes allowance, const std::vector<Bytes>& live) {
  std::size_t regions = 0;
  Bytes dead;
  for (; regions < live.size(); ++regions) {
    dead += Liveness::kRegionSize - live[regions];
    if (dead > allowance) break;
  }
  if (dead > allowance) {
    while (regions > 0 && live[regions - 1] == 0_B) --regions;
    if (regions > 0 && live[regions - 1] != Liveness::kRegionSize) --regions;  // The run may start here.
  }
  return regions;
}

/// HotSpot's serial marking overwrites each header, so what stays young starts again at age zero.
void reset_ages(Span objects) {
  for_each_object(objects, [](Ref object, Header header) {
    if (header.age() != 0) set_header(object, header.newborn());
  });
}

}  // namespace

void SerialMarkCompact::collect(CollectionScope& collection, DeadWood dead_wood) {
  const GenerationFlags& flags = generations_.flags();
  if (++collections_ % *flags.always_compact_count == 0) dead_wood = DeadWood::kNone;
  const Bytes allowance =
      dead_wood == DeadWood::kNone ? 0_B : generations_.old().space().capacity() * *flags.dead_ratio / 100;
  generations_.compact(collection, staff_, Overflow::kNextSpace, [&](const Liveness& liveness) {
    return regions_within(allowance, liveness.old_regions);
  });
  const std::vector<Span>& young = generations_.left_young();
  generations_.workers().for_each({"reset ages", staff_}, young.size(),
                                  [&](Worker&, std::size_t run) { reset_ages(young[run]); });
  generations_.workers().end(collection);
}

}  // namespace gclab
