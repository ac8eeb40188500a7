#include <gclab/collectors/generational/young_spaces.hpp>

namespace gclab {

YoungSpaces::YoungSpaces(HeapMemory& memory, const HeapSizes& sizes)
    : memory_{memory},
      reserved_{Span::of(memory.reserved().start + sizes.old.maximum, sizes.young.maximum)},
      eden_{memory.commit_initial(Span::of(reserved_.start, sizes.young.initial))} {
  lay_out(sizes.young.initial, sizes.survivor_initial);
}

void YoungSpaces::describe(HeapUsage& usage) const {
  const auto add = [&](SpaceRole role, const Space& space) {
    usage.spaces.push_back({role, space.range(), space.top(), reserved_});
  };
  add(SpaceRole::kEden, eden_);
  add(SpaceRole::kFrom, survivors_[from_]);
  add(SpaceRole::kTo, survivors_[1 - from_]);
}

void YoungSpaces::resize(Bytes size, Bytes survivor) {
  const Address end = survivors_[1].end();
  const Address new_end = reserved_.start + size;
  if (new_end - survivor * 2 < eden_.top()) return;
  if (new_end > end && !memory_.commit({end, new_end})) return;
  if (new_end < end) memory_.uncommit({new_end, end});
  lay_out(size, survivor);
}

void YoungSpaces::lay_out(Bytes size, Bytes survivor) {
  eden_.set_end(reserved_.start + size - survivor * 2);
  survivors_[0].reset(Span::of(eden_.end(), survivor));
  survivors_[1].reset(Span::of(survivors_[0].end(), survivor));
  from_ = 0;
}

}  // namespace gclab
