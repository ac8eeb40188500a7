#include <gclab/collectors/toolkit/spaces/old_space.hpp>

namespace gclab {

OldSpace::OldSpace(HeapContext& heap, Bytes min_step)
    : memory_{heap.memory},
      forced_{heap.forced},
      reserved_{Span::of(memory_.reserved().start, heap.sizes.old.maximum)},
      alignment_{heap.sizes.alignment},
      min_step_{align_up(std::min(min_step, reserved_.size()), alignment_)},
      cards_{memory_},
      starts_{memory_},
      space_{Span::of(reserved_.start, 0_B)} {}

OldSpace::OldSpace(OldSpace& old, SpaceRole role, Bytes min_step)
    : memory_{old.memory_},
      forced_{old.forced_},
      role_{role},
      reserved_{memory_.apart()},
      alignment_{old.alignment_},
      min_step_{align_up(std::max(std::min(min_step, reserved_.size()), 1_B), alignment_)},
      cards_{old.cards_},
      starts_{old.starts_},
      space_{Span::of(reserved_.start, 0_B)} {
  if (!reserved_.empty()) old.permanent_ = this;
}

SpaceUsage OldSpace::usage() const {
  SpaceUsage usage{role_, space_.range(), space_.top(), reserved_};
  if (allocator_ != nullptr) allocator_->describe(usage);
  return usage;
}

Span OldSpace::allocate(Bytes size, Growth growth) {
  if (allocator_ != nullptr) return allocator_->allocate(size, growth);
  const Span object = growth == Growth::kAllowed ? claim(size, size) : space_.claim(size);
  if (!object.empty()) starts_.record(object.start, size);
  return object;
}

Span OldSpace::claim(Bytes minimum, Bytes preferred) {
  Span claimed = space_.claim(minimum, preferred);
  if (!claimed.empty()) return claimed;
  forced_.delay(RaceWindow::kExpansion);
  const std::scoped_lock lock{expanding_};
  // Again and again, since threads that do not hold the lock take from each expansion too.
  do {
    claimed = space_.claim(minimum, preferred);
  } while (claimed.empty() && expand(minimum));
  return claimed;
}

bool OldSpace::expand(Bytes by) {
  const Address end = space_.end();
  const Span added =
      Span::of(end, std::min(align_up(std::max(by, min_step_), alignment_), reserved_.end - end));
  if (added.empty() || !memory_.commit(added)) return false;
  space_.set_end(added.end);
  return true;
}

void OldSpace::shrink(Bytes by) {
  const Address end = space_.end();
  space_.set_end(end - align_down(std::min(by, space_.free()), alignment_));
  memory_.uncommit({space_.end(), end});
}

void OldSpace::absorb(Span objects) {
  starts_.fill({space_.top(), objects.start});
  starts_.record_all(objects);
  cards_.set(objects, Card::kDirty);
  space_.set_end(align_up(objects.end, alignment_));
  space_.set_top(objects.end);
}

}  // namespace gclab
