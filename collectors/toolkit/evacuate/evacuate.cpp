#include <gclab/collectors/toolkit/evacuate/card_trace.hpp>

namespace gclab {
namespace {

template <class Codec>
struct InRange : detail::CardPolicy {
  using Slot = typename Codec::Slot;

  Fate fate_of(Ref object) const { return range.contains(object.address()) ? Fate::kCopy : Fate::kSkip; }
  bool is_due(Slot value, const Slot* /*slot*/) const { return condemned.contains(value); }

  detail::CondemnedRange<Codec> condemned;
  Span range;
};

Span seal_cards(OldSpace* old) {
  if (old == nullptr) return {};
  old->starts().seal(old->space());
  return old->space().used_span();
}

/// The spaces whose dirty cards are roots, cut into tasks.
class CardStripes {
 public:
  CardStripes(const Evacuation& evacuation, const HeapMemory& memory)
      : size_{kCardSize * evacuation.cards_per_task} {
    if (evacuation.old != nullptr)
      spaces_ = {seal_cards(evacuation.old), seal_cards(evacuation.old->permanent()),
                 memory.shared_writable()};
  }

  std::size_t count() const { return count_in(spaces_[0]) + count_in(spaces_[1]) + count_in(spaces_[2]); }
  CardStripe operator[](std::size_t index) const {
    const Span* space = spaces_.data();
    while (index >= count_in(*space)) index -= count_in(*space++);
    const Address start = space->start + size_ * index;
    return {*space, {start, std::min(start + size_, space->end)}};
  }

 private:
  std::size_t count_in(Span space) const { return align_up(space.size(), size_) / size_; }

  Bytes size_;
  std::array<Span, 3> spaces_{};
};

/// Keeps the promise of sure_to_fit(): a full buffer wastes at most a tenth of itself, and the workers' last
/// ones a 64th of the space.
Bytes survivor_buffer_for(const Evacuation& evacuation, const Workers& workers) {
  if (evacuation.old != nullptr) return evacuation.survivor_buffer;
  return std::min(evacuation.survivor_buffer, evacuation.survivors.capacity() / 64 / workers.active());
}

}  // namespace

Evacuated evacuate(CollectionScope& collection, Workers& workers, const Evacuation& evacuation) {
  const HeapContext& heap = collection.pause().heap();
  workers.begin(collection);
  OldSpace* const old = evacuation.old;
  const CardStripes stripes{evacuation, heap.memory};
  OldAllocator* const allocator = old != nullptr ? old->allocator() : nullptr;

  const auto stripe = [&](std::size_t index) { return stripes[index]; };
  const auto plabs = [&](unsigned worker) {
    const Bytes alignment = heap.sizes.object_alignment;
    const Bytes buffer = align_down(survivor_buffer_for(evacuation, workers), alignment);
    const Plab survivors = evacuation.survivor_source != nullptr
                               ? Plab{*evacuation.survivor_source, buffer, &evacuation.survivors}
                               : Plab{evacuation.survivors, buffer};
    if (old == nullptr) return Plabs{survivors};
    const Plab promoted{allocator != nullptr ? allocator->promoter(worker) : *old,
                        align_down(evacuation.promotion_buffer, alignment), &old->space()};
    const unsigned sharers =
        evacuation.resizes_buffers && evacuation.staff == Staff::kAll ? workers.active() : 1;
    return Plabs{survivors.suit(sharers), promoted.suit(sharers)};
  };
  Tracing tracing{
      .condemned = {evacuation.condemned}, .slot_tasks = stripes.count(), .staff = evacuation.staff};
  detail::DirtyCards cards{nullptr, nullptr, stripe};
  if (old != nullptr) {
    tracing.tenuring_threshold = evacuation.tenuring_threshold;
    tracing.failure = ForcedPath::kPromotionFailure;
    cards = {&old->cards(), &old->starts(), stripe,
             allocator != nullptr && allocator->begin_promotion(workers.active())};
  }
  const detail::CardPolicy upkeep{old != nullptr ? old->barrier() : Barrier::none(), cards.starts, plabs};
  const Evacuated result = heap.memory.format().visit([&]<class Codec>(const Codec& codec) {
    const InRange<Codec> policy{upkeep, {codec, evacuation.condemned}, evacuation.condemned};
    return detail::trace_from_cards(codec, collection, workers, policy, tracing, cards);
  });
  if (allocator != nullptr) allocator->end_promotion();
  workers.end(collection);
  return result;
}

unsigned Evacuated::next_threshold(Bytes desired_survivors, unsigned max_threshold,
                                   CollectionEvent& event) const {
  unsigned age = 1;
  for (Bytes total; age < survivors_by_age.size(); ++age) {
    total += survivors_by_age[age];
    if (total > desired_survivors) break;
  }
  event.tenuring = {desired_survivors, max_threshold, {survivors_by_age.begin(), survivors_by_age.end()}};
  return event.tenuring_threshold.emplace(std::min(age, max_threshold));
}

void repair_after_failure(const Space& space) {
  for (Address at = space.bottom(); at < space.top();) {
    const Ref object = Ref::at(at);
    const Header header = header_of(object);
    const Header repaired = header.is_forwarded() ? Header::filler(header_of(header.forwardee()).size())
                                                  : header.with_kept(false);
    if (repaired != header) set_header(object, repaired);
    at += repaired.size();
  }
}

}  // namespace gclab
