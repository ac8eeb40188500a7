#include <gclab/collectors/generational/young_spaces.hpp>

namespace gclab {

YoungSpaces::YoungSpaces(HeapContext& heap)
    : memory_{heap.memory},
      reserved_{Span::of(memory_.reserved().start + heap.sizes.old.maximum, heap.sizes.young.maximum)},
      eden_{heap, Span::of(reserved_.start, heap.sizes.young.initial - heap.sizes.survivor_initial * 2)} {
  memory_.commit_initial(Span::of(reserved_.start, heap.sizes.young.initial));
  lay_out_survivors(heap.sizes.young.initial, heap.sizes.survivor_initial);
}

void YoungSpaces::describe(HeapUsage& usage) const {
  const auto add = [&](SpaceRole role, const Space& space) {
    usage.spaces.push_back({role, space.range(), space.top(), reserved_});
  };
  usage.spaces.push_back(eden_.usage(reserved_));
  add(SpaceRole::kFrom, survivors_[from_]);
  add(SpaceRole::kTo, survivors_[1 - from_]);
}

void YoungSpaces::resize(Bytes size, Bytes survivor) {
  const Address end = survivors_[1].end();
  const Address new_end = reserved_.start + size;
  if (new_end - survivor * 2 < eden_.space().top()) return;
  if (new_end > end && !memory_.commit({end, new_end})) return;
  eden_.set_end(new_end - survivor * 2);
  if (new_end < end) memory_.uncommit({new_end, end});
  lay_out_survivors(size, survivor);
}

void YoungSpaces::lay_out_survivors(Bytes size, Bytes survivor) {
  survivors_[0].reset(Span::of(reserved_.start + size - survivor * 2, survivor));
  survivors_[1].reset(Span::of(survivors_[0].end(), survivor));
  from_ = 0;
}

}  // namespace gclab
