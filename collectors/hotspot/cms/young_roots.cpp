#include "young_roots.hpp"

namespace gclab::cms {
namespace {

/// A run that starts with a long array is cut within that too.
void add_run(std::vector<ObjectStripe>& stripes, Span run) {
  if (run.empty()) return;
  const Ref first = Ref::at(run.start);
  if (run.size() > ObjectStripe::kSize * 2 && header_of(first).kind() == Kind::kReferenceArray) {
    const Address end = run.start + header_of(first).size();
    for (; end - run.start > ObjectStripe::kSize; run.start += ObjectStripe::kSize)
      stripes.push_back({first.address(), Span::of(run.start, ObjectStripe::kSize)});
  }
  stripes.push_back({first.address(), run});
}

}  // namespace

YoungRoots::YoungRoots(Generations& generations)
    : generations_{generations},
      young_{generations.young()},
      covered_{young_.reserved()},
      notes_(align_up(covered_.size(), kGrain) / kGrain) {
  generations.delegate_survivors_to(*this);
}

bool YoungRoots::during(FunctionRef<bool()> collect) {
  ++epoch_;
  const bool succeeded = collect();
  if (succeeded) oldest_ = epoch_;
  return succeeded;
}

void YoungRoots::note_compaction() {
  oldest_ = ++epoch_;
  for (const Span run : generations_.left_young()) note(run.start);
}

std::vector<ObjectStripe> YoungRoots::stripes() const {
  std::vector<ObjectStripe> stripes;
  for (Span rest : {young_.eden().space().used_span(), young_.from().used_span(), young_.to().used_span()}) {
    for (std::size_t index = (rest.start - covered_.start) / kGrain;
         covered_.start + kGrain * index < rest.end; ++index) {
      const std::uint64_t noted = notes_[index].load(std::memory_order_relaxed);
      const Address start = covered_.start + kGrain * index + Bytes{noted % kGrain.count};
      if (noted / kGrain.count >= oldest_ && rest.contains(start))
        add_run(stripes, {std::exchange(rest.start, start), start});
    }
    add_run(stripes, rest);
  }
  return stripes;
}

Span YoungRoots::claim(Bytes minimum, Bytes preferred) {
  // A lone worker asks for everything. Less wastes nothing, since it gives back each rest before it goes on.
  if (preferred > young_.to().capacity()) preferred = kGrain;
  const Span room = young_.to().claim(minimum, preferred);
  if (!room.empty()) note(room.start);
  return room;
}

void YoungRoots::give_back(Span unused) {
  if (!young_.to().retract(unused)) fill(unused);
}

}  // namespace gclab::cms
