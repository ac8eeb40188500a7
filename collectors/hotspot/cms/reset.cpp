// Clears the marks, which a full collection shares and expects to find clear.
#include "phases.hpp"

namespace gclab::cms {

bool reset(Cycle& cycle, FunctionRef<bool()> must_yield) {
  for (FreeListSpace* space : cycle.swept) {
    for (Span& rest = space->to_reset; rest.start < rest.end;) {
      cycle.generations.live().clear_region(std::exchange(rest.start, rest.start + LiveMap::kRegionSize));
      if (must_yield()) return false;
    }
  }
  cycle.stage = Stage::kIdle;
  return true;
}

void abandon(Cycle& cycle) {
  if (cycle.stage == Stage::kIdle) return;
  if (cycle.stage != Stage::kReset) {
    for (FreeListSpace* space : cycle.swept) {
      // A space that is already swept may have lowered its top, but only past what has no marks.
      space->to_reset = space->space().used_span();
      cycle.mod_union.clear(space->to_reset);
      space->treat_new_objects(NewObjects::kUnmarked);
    }
    cycle.marking.abandon();
  }
  reset(cycle, [] { return false; });
}

}  // namespace gclab::cms
