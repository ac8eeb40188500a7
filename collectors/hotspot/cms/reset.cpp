// Clears the marks, which a full collection shares and expects to find clear.
#include "phases.hpp"

namespace gclab::cms {
namespace {

constexpr std::size_t kRegionsPerTask = 64;
/// For each worker, between two polls: enough to be worth waking it.
constexpr std::size_t kTasksPerRound = 16;

}  // namespace

bool reset(Cycle& cycle, Workers& workers, Staff staff, FunctionRef<bool()> must_yield) {
  constexpr Bytes kRegionSize = LiveMap::kRegionSize;
  const bool alone = staff == Staff::kOne || workers.active() == 1;
  const std::size_t round = kRegionsPerTask * (alone ? 1 : kTasksPerRound * workers.active());
  for (FreeListSpace* space : cycle.swept) {
    for (Span& rest = space->to_reset; rest.start < rest.end;) {
      const std::size_t regions = std::min(round, align_up(rest.size(), kRegionSize) / kRegionSize);
      workers.for_each_item({"clear marks", staff}, regions, kRegionsPerTask,
                            [&](Worker&, std::size_t index) {
                              cycle.generations.live().clear_region(rest.start + kRegionSize * index);
                            });
      rest.start += kRegionSize * regions;
      if (must_yield()) return false;
    }
  }
  cycle.stage = Stage::kIdle;
  return true;
}

void abandon(Cycle& cycle, Workers& workers, Staff staff) {
  if (cycle.stage == Stage::kIdle) return;
  if (cycle.stage != Stage::kReset) {
    for (FreeListSpace* space : cycle.swept) {
      // A space that is already swept may have lowered its top, but only past what has no marks.
      space->to_reset = space->space().used_span();
      space->treat_new_objects(NewObjects::kUnmarked);
    }
    workers.for_each_item({"clear cards", staff}, cycle.stripe_count(), Cycle::kStripesPerTask,
                          [&](Worker&, std::size_t index) { cycle.mod_union.clear(cycle.stripe(index)); });
    cycle.marking.abandon();
  }
  reset(cycle, workers, staff, [] { return false; });
}

}  // namespace gclab::cms
