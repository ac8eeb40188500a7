// What the phases of a cycle share. A cycle marks and sweeps the old generation, and moves nothing:
//
//   1. initial mark (pause)  Notes the old objects that the roots and the young generation point to.
//   2. mark                  Traces from them. The barrier dirties a card for each store into an old object.
//   3. preclean              Rescans the marked objects on those cards; its abortable part times the remark.
//   4. remark (pause)        Rescans the roots, the young generation and the cards, and processes references.
//   5. sweep                 Frees what is unmarked, and grows the generation if too little is.
//   6. reset                 Clears the marks.
//
// Invariant, from 1 to 4: a marked object that points to an unmarked old one is yet to be scanned, or has
// that slot on a card that is due for a rescan (mod_union.hpp). So after 4 all that is reachable is marked.
//
// A full collection may take over wherever the background thread yields (foreground.hpp). That thread never
// runs during a pause, so only what mutators use too has a lock: the space and the requests.
#pragma once

#include <functional>

#include <gclab/collectors/cms/cms_flags.hpp>
#include <gclab/collectors/cms/free_list_space.hpp>
#include <gclab/collectors/cms/grey_set.hpp>
#include <gclab/collectors/cms/requests.hpp>
#include <gclab/collectors/cms/young_roots.hpp>

namespace gclab::cms {

enum class Stage : std::uint8_t { kIdle, kMark, kPreclean, kAbortablePreclean, kSweep, kReset };

/// For tests.
struct Hooks {
  /// Makes every step as short as it can be, and is called after each, where a pause may run.
  std::function<void(Stage)> between_steps;
  // Either of these, turned off, loses objects.
  bool barrier = true;
  bool mod_union = true;
};

struct Cycle {
  Cycle(HeapContext& heap, Hooks for_tests)
      : flags{heap.flags.get<CmsFlags>()},
        hooks{std::move(for_tests)},
        mod_union{heap.memory},
        generations{heap} {}

  bool is_marking() const { return stage >= Stage::kMark && stage <= Stage::kAbortablePreclean; }

  /// The old generation up to its top, in parts for the tables of cards.
  std::size_t stripe_count() const { return align_up(old.space().used(), kStripe) / kStripe; }
  Span stripe(std::size_t index) const {
    const Address start = old.space().bottom() + kStripe * index;
    return {start, std::min(start + kStripe, align_up(old.space().top(), ModUnion::kGrain))};
  }
  static constexpr Bytes kStripe = 256_KiB;

  const CmsFlags& flags;
  const Hooks hooks;
  ModUnion mod_union;  ///< Before the generations, which commit the heap.
  Generations generations;
  OldSpace& old = generations.old();
  FreeListSpace space{generations, mod_union};
  YoungRoots young_roots{generations.young()};
  Requests requests;

  Stage stage = Stage::kIdle;
  GreySet grey;
  /// Marked reference objects whose referents were not. The remark decides on them. One may be here twice.
  std::vector<Ref> undecided;
  Span to_sweep;  ///< What lay below the top at the remark.
  Span to_reset;  ///< What may still have marks, once the sweep is over.
  std::uint64_t young_collections = 0;
  std::uint64_t full_collections_since_cycle = 0;
};

}  // namespace gclab::cms
