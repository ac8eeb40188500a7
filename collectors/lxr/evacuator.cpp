#include "evacuator.hpp"

#include "counting.hpp"

namespace gclab::lxr {
namespace {

/// Only what stays in place is marked, so the sweep takes the counts from the originals.
class MoveWithCount : public LinePolicy<Line::kLeaving> {
 public:
  MoveWithCount(Parts& parts, CopyRoom& room) : LinePolicy{room}, parts_{&parts}, counts_{parts.counts} {}

  void begin(Worker& worker) { worker_ = &worker; }

  bool follows(Address slot, Ref target) const {
    note_slot(slot, target);
    return fate_of(target) != Fate::kSkip;
  }
  void note_slot(Address slot, Ref target) const {
    if (lines_.at(target.address()) == Line::kCondemned) parts_->remembered.add(*worker_, slot, target);
  }
  void note_move(Ref original, Ref copy) const { counts_.set(copy, counts_.of(original)); }
  void note_pinned(Ref object, Header header) const {
    LinePolicy::note_pinned(object, header);
    parts_->heap.marks().try_mark(object, header, header.size(), worker_->alone());
  }

 private:
  Parts* parts_;
  Counts counts_;
  Worker* worker_ = nullptr;
};

}  // namespace

void Evacuator::run(CollectionScope& collection, Claimant claimant, Bytes enough) {
  if (!has_work()) return;
  parts_.workers.begin(collection);
  collection.time_step("Evacuate", [&] {
    // So that no decrement is left with an old address.
    reclaimer_.finish_counting();
    const std::vector<Address> blocks = take_blocks(enough);
    move_out(collection, claimant, blocks);
    // That files the blocks that the copies went to.
    parts_.heap.sweep_young(parts_.workers);
    reclaimer_.sweeper().sweep_evacuated(blocks);
  });
  parts_.workers.end(collection);
  // What was queued is a root now.
  count_roots(parts_, collection.pause());
  reclaimer_.begin(/*feeds_trace=*/false);
}

std::vector<Address> Evacuator::take_blocks(Bytes enough) {
  auto end = waiting_.begin();
  for (Bytes live; end != waiting_.end() && live < enough; ++end) live += parts_.heap.live_in(*end);
  std::vector<Address> blocks{waiting_.begin(), end};
  waiting_.erase(waiting_.begin(), end);
  std::ranges::sort(blocks);
  return blocks;
}

void Evacuator::move_out(CollectionScope& collection, Claimant claimant, std::span<const Address> blocks) {
  const LineTable lines = parts_.heap.lines();
  // The ranges stretch over the whole heap, so that the policy hears of the value of every ephemeron.
  const Span heap = parts_.context.memory.reserved();
  Tracing tracing{
      .condemned = {{heap.start, heap.start}}, .name = "evacuate", .failure = ForcedPath::kEvacuationFailure};
  for (const Address block : blocks) {
    const Span leaving = tracing.condemned.emplace_back(Span::of(block, kBlockSize));
    lines.set(leaving, Line::kLeaving);
    // What is reached in it is scanned, and remembered afresh, whether it moves or not.
    parts_.remembered.forget(leaving);
  }
  tracing.condemned.push_back({heap.end, heap.end});
  parts_.heap.keep_pinned(collection.pause(), Line::kLeaving);

  CopyRoom room{parts_.heap, parts_.workers, claimant};
  const MoveWithCount policy{parts_, room};
  const auto is_leaving = [&](Address at) { return policy.fate_of(Ref::at(at)) != Fate::kSkip; };
  const std::vector<Packets<Address>::Packet> remembered = parts_.remembered.take_all();
  const auto push_slots = [&](Worker& worker, std::size_t index) {
    for (const Address slot : remembered[index]) {
      if (is_leaving(slot) || !parts_.remembered.claim(slot)) continue;
      const Ref target = parts_.context.memory.format().read(slot);
      if (!target) continue;
      // Its holder may have died, and then its target may have no count.
      if (lines.at(target.address()) == Line::kCondemned) {
        parts_.remembered.add(worker, slot, target);
      } else if (is_leaving(target.address()) && parts_.counts.of(target) != 0) {
        worker.push(slot.bits);
      }
    }
  };
  tracing.slot_tasks = remembered.size();
  tracing.push_slots = push_slots;
  tracing.roots = parts_.counted_roots;
  evacuated_.add(trace(collection, parts_.workers, policy, tracing).copied.count);
}

}  // namespace gclab::lxr
