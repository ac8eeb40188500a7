// Clears the marks, which a full collection shares and expects to find clear.
#include <gclab/collectors/cms/phases.hpp>

namespace gclab::cms {

bool reset(Cycle& cycle, FunctionRef<bool()> must_yield) {
  for (Span& rest = cycle.to_reset; rest.start < rest.end;) {
    cycle.generations.live().clear_region(std::exchange(rest.start, rest.start + LiveMap::kRegionSize));
    if (must_yield()) return false;
  }
  cycle.stage = Stage::kIdle;
  return true;
}

void abandon(Cycle& cycle) {
  if (cycle.stage == Stage::kIdle) return;
  if (cycle.stage != Stage::kReset) {
    cycle.to_reset = cycle.old.space().used_span();
    cycle.mod_union.clear(cycle.to_reset);
    cycle.grey.clear();
    cycle.undecided.clear();
    cycle.space.treat_new_objects(NewObjects::kUnmarked);
  }
  reset(cycle, [] { return false; });
}

}  // namespace gclab::cms
