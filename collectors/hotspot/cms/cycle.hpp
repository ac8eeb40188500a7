// What the phases of a cycle share. A cycle marks and sweeps the old generation, and moves nothing:
//
//   1. initial mark (pause)  Notes the old objects that the roots and the young generation point to.
//   2. mark                  Traces from them. The barrier dirties a card for each store into an old object.
//   3. preclean              Rescans the marked objects on those cards; its abortable part times the remark.
//   4. remark (pause)        Rescans the roots, the young generation and the cards, and processes references.
//   5. sweep                 Frees what is unmarked, and grows the generation if too little is.
//   6. reset                 Clears the marks.
//
// Under CMSClassUnloadingEnabled, "old" here takes in the permanent generation.
//
// Invariant, from 1 to 4: a marked object that points to an unmarked old one is yet to be scanned, or has
// that slot on a card that is due for a rescan (mod_union.hpp). So after 4 all that is reachable is marked.
//
// A full collection may take over wherever the background thread yields (foreground.hpp). That thread never
// runs during a pause, so only what mutators use too has a lock: the spaces and the requests.
#pragma once

#include <functional>

#include "cms_flags.hpp"
#include "free_list_space.hpp"
#include "young_roots.hpp"

namespace gclab::cms {

enum class Stage : std::uint8_t { kIdle, kMark, kPreclean, kAbortablePreclean, kSweep, kReset };

/// For tests.
struct Hooks {
  std::function<void(Stage)> between_steps;  ///< See Pacer.
  // Either of these, turned off, loses objects.
  bool barrier = true;
  bool mod_union = true;
};

struct Cycle {
  /// In a pass that touches only the tables of cards.
  static constexpr std::size_t kStripesPerTask = 256;

  Cycle(HeapContext& heap, Hooks for_tests)
      : flags{heap.flags.get<CmsFlags>()},
        hooks{std::move(for_tests)},
        mod_union{heap.memory},
        generations{heap} {}

  bool is_marking() const { return stage >= Stage::kMark && stage <= Stage::kAbortablePreclean; }

  /// Of the swept spaces, one after the other.
  std::size_t stripe_count() const { return space.stripe_count() + (unloads ? permanent.stripe_count() : 0); }
  Span stripe(std::size_t index) const {
    return index < space.stripe_count() ? space.stripe(index)
                                        : permanent.stripe(index - space.stripe_count());
  }
  const FreeListSpace& space_at(Address at) const { return old.reserved().contains(at) ? space : permanent; }

  const CmsFlags& flags;
  const Hooks hooks;
  ModUnion mod_union;  ///< Before the generations, which commit the heap.
  Generations generations;
  OldSpace& old = generations.old();
  FreeListSpace space{generations, old, mod_union};
  FreeListSpace permanent{generations, generations.permanent(), mod_union};
  const bool unloads = *flags.class_unloading && old.permanent() != nullptr;
  const std::vector<FreeListSpace*> swept = unloads ? std::vector{&space, &permanent} : std::vector{&space};
  /// What a cycle marks. The objects below it are roots.
  const Span marked{swept.back()->space().bottom(), old.reserved().end};
  YoungRoots young_roots{generations};
  CycleRequests requests;

  Stage stage = Stage::kIdle;
  Marking marking{
      {generations.live(), generations.heap().memory.format(), marked, {}, /*mutators_mark=*/true}};
  std::uint64_t young_collections = 0;
  std::uint64_t full_collections_since_cycle = 0;
};

}  // namespace gclab::cms
