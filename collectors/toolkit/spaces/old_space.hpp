// A contiguous old generation at the bottom of the heap: a space that can grow and shrink, with the card
// table and object starts that let a young collection find its references. A permanent generation is one
// too. It lies below the old one and uses its tables, and the kernels find it there.
//
// Invariant: except during an evacuation, starts() leads to an object before each card below the top.
#pragma once

#include <gclab/collectors/toolkit/spaces/old_allocator.hpp>
#include <gclab/collectors/toolkit/tables/card_table.hpp>
#include <gclab/collectors/toolkit/tables/object_starts.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/memory/space.hpp>
#include <gclab/core/os/mutex.hpp>
#include <gclab/core/plugin/heap_context.hpp>

namespace gclab {

class GCLAB_API OldSpace final : public Promoter {
 public:
  /// Commits nothing yet, so that other side tables can be added first. It grows by at least `min_step`.
  OldSpace(HeapContext& heap, Bytes min_step);
  /// The permanent generation of `old`. It has no room at all unless the heap has reserved some.
  OldSpace(OldSpace& old, SpaceRole role, Bytes min_step);
  void commit_initial(Bytes size) {
    space_.set_end(memory_.commit_initial(Span::of(reserved_.start, size)).end);
  }

  Space& space() { return space_; }
  const Space& space() const { return space_; }
  const CardTable& cards() const { return cards_; }
  const ObjectStarts& starts() const { return starts_; }
  Span reserved() const { return reserved_; }
  Barrier barrier() const { return cards_.barrier(reserved_.end); }
  Bytes min_step() const { return min_step_; }

  /// Null unless there is one, with room.
  OldSpace* permanent() const { return permanent_; }

  /// From now on `allocator` hands out the room, holes below the top included.
  void delegate_to(OldAllocator& allocator) { allocator_ = &allocator; }
  /// Null while the top is only bumped.
  OldAllocator* allocator() const { return allocator_; }

  // Any thread.

  SpaceUsage usage() const;
  Bytes used() const { return usage().used(); }

  /// Room for one object, recorded.
  Span allocate(Bytes size) { return allocate(size, Growth::kNone); }
  Span allocate_expanding(Bytes size) { return allocate(size, Growth::kAllowed); }

  /// From above the top, expanding if need be.
  Span claim(Bytes minimum, Bytes preferred) override;
  void give_back(Span unused) override {
    if (!space_.retract(unused)) starts_.fill(unused);
  }

  /// By at least that much, as far as the reservation and the system allow. One thread at a time.
  bool expand(Bytes by);
  /// By at most that much, and returns the memory to the system. In a pause.
  void shrink(Bytes by);

  /// Moves the end of its reservation, in a pause. What is committed stays within it.
  void reserve_up_to(Address end) { reserved_.end = end; }
  /// Takes on objects that lie, committed, at the space's end. What it had free becomes filler.
  void absorb(Span objects);

 private:
  Span allocate(Bytes size, Growth growth);

  HeapMemory& memory_;
  const ForcedPaths& forced_;
  SpaceRole role_ = SpaceRole::kOld;
  Span reserved_;
  Bytes alignment_;
  Bytes min_step_;
  CardTable cards_;
  ObjectStarts starts_;
  OldSpace* permanent_ = nullptr;
  OldAllocator* allocator_ = nullptr;
  Mutex expanding_{"the lock for expanding the old generation"};
  alignas(64) Space space_;
};

}  // namespace gclab
