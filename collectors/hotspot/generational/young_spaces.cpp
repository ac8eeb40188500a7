#include <gclab/collectors/hotspot/generational/young_spaces.hpp>
#include <gclab/core/base/spans.hpp>

namespace gclab {
namespace {

bool commit_all(HeapMemory& memory, const std::vector<Span>& parts) {
  const auto refused = std::ranges::find_if_not(parts, [&](Span part) { return memory.commit(part); });
  if (refused != parts.end())
    std::for_each(parts.begin(), refused, [&](Span part) { memory.uncommit(part); });
  return refused == parts.end();
}

}  // namespace

YoungSpaces::YoungSpaces(HeapContext& heap)
    : memory_{heap.memory},
      grain_{heap.sizes.alignment},
      reserved_{Span::of(memory_.reserved().start + heap.sizes.old.maximum, heap.sizes.young.maximum)},
      eden_{heap, Span::of(reserved_.start, heap.sizes.young.initial - heap.sizes.survivor_initial * 2)} {
  memory_.commit_initial(eden_.space().range());
  const Survivors survivors = place_survivors(reserved_.start, heap.sizes.survivor_initial);
  for (const unsigned index : {0, 1}) survivors_[index].reset(memory_.commit_initial(survivors[index]));
}

void YoungSpaces::describe(HeapUsage& usage) const {
  const auto add = [&](SpaceRole role, const Space& space) {
    usage.spaces.push_back({role, space.range(), space.top(), reserved_});
  };
  usage.spaces.push_back(eden_.usage(reserved_));
  add(SpaceRole::kFrom, survivors_[from_]);
  add(SpaceRole::kTo, survivors_[1 - from_]);
}

Address YoungSpaces::highest_bottom() const {
  if (!survivors_[1 - from_].empty()) return reserved_.start;
  const Address obstacle =
      survivors_[from_].empty() ? reserved_.end - grain_ * 2 : survivors_[from_].bottom() - grain_ * from_;
  return std::max(obstacle - grain_, reserved_.start);
}

YoungSpaces::Survivors YoungSpaces::place_survivors(Address floor, Bytes size) const {
  const Address end = reserved_.end;
  const Space& live = survivors_[from_];
  if (live.empty()) return {Span{end - size * 2, end - size}, Span{end - size, end}};
  if (from_ == 0) {
    const Address line = std::max(align_up(live.top(), grain_), end - size);
    return {Span{live.bottom(), std::min(live.end(), line)}, Span{line, end}};
  }
  const Address line = std::min(live.bottom(), end - size);
  return {Span{std::max(line - size, std::min(floor, line - grain_)), line}, live.range()};
}

bool YoungSpaces::reshape(Address bottom, Bytes size, Bytes survivor) {
  const Span objects = eden_.empty() ? Span{} : enclosing(eden_.space().used_span(), grain_);
  const Address floor = std::max(bottom + grain_, objects.end);
  const Survivors survivors = place_survivors(floor, survivor);
  if (!to().empty() || survivors[0].start < floor) return false;
  const Span eden{bottom, std::clamp(bottom + size - survivor * 2, floor, survivors[0].start)};

  const std::vector before{eden_.space().range(), survivors_[0].range(), survivors_[1].range()};
  const std::vector after{bottom > reserved_.start ? objects : Span{}, eden, survivors[0], survivors[1]};
  if (!commit_all(memory_, detail::without(after, before))) return false;
  reserved_.start = bottom;
  eden_.set_range(eden);
  for (const Span part : detail::without(before, after)) memory_.uncommit(part);

  if (from().empty()) from_ = 0;
  for (const unsigned index : {0, 1}) {
    Space& space = survivors_[index];
    space.empty() ? space.reset(survivors[index]) : space.set_end(survivors[index].end);
  }
  return true;
}

}  // namespace gclab
