// Shenandoah (Flood et al., PPPJ 2016), in its generational form: it marks, moves and updates while the
// mutators run. docs/reference/shenandoah.md explains it. A cycle collects the young regions:
//
//   1. A pause starts marking. Each mutator then hands in its own roots.                     cycle.hpp
//   2. Mark from those, and from the old slots on dirty cards.                               old_slots.hpp
//   3. A pause finds marking done. References are then cleared, and dead regions freed.
//   4. Condemn the sparse regions. Dense ones stay, and become old where they are. collection_set.hpp
//   5. A pause raises the load barrier. Workers and mutators race to copy.                   copier.hpp
//   6. Update the slots that lead to condemned regions, and free those.                      updater.hpp
//
// Now and then step 1 also starts marking the old regions, which goes on between cycles. Later cycles then
// condemn the sparse ones of those too. pacing.hpp has when a cycle starts, and when a mutator waits for it.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::shenandoah {

struct Hooks {
  /// For tests. It makes the background thread's steps short, and is asked before each, with the phase's
  /// name.
  std::function<bool(std::string_view phase)> allows_step{};
};

void add_to(Registry& registry, const std::string& name, const Hooks& hooks = {});

}  // namespace gclab::shenandoah
