#include "cycle.hpp"

#include "counting.hpp"

namespace gclab::lxr {
namespace {

constexpr unsigned kMostRounds = 3;

class MoveWithCount : public LinePolicy<Line::kCondemned> {
 public:
  MoveWithCount(CopyRoom& room, const Counts& counts) : LinePolicy{room}, counts_{counts} {}

  void note_move(Ref original, Ref copy) const { counts_.set(copy, counts_.of(original)); }

 private:
  Counts counts_;
};

}  // namespace

void Cycle::start(const Pause& pause, std::vector<Address> condemned) {
  condemned_ = std::move(condemned);
  is_under_way_ = true;
  is_idle_ = false;
  rounds_ = 0;
  Packets<Ref>::Writer greys{parts_.greys};
  pause.roots().visit_all([&](Ref root) { greys.add(root); });
  greys.flush();
  traces_.add();
}

void Cycle::mark(ConcurrentTracer& tracer, FunctionRef<bool()> must_yield) {
  std::vector<Packets<Ref>::Packet> greys = parts_.greys.take_all();
  tracer.trace({"mark", Staff::kAll}, greys.size(), [&](Worker& worker, std::size_t index) {
    if (index > 0 && must_yield()) return parts_.greys.add(std::move(greys[index]));
    for (const Ref object : greys[index]) tracer.keep_alive(worker, object);
  });
}

bool Cycle::step(Workers& workers, const Pacer& pacer) {
  mark(*ConcurrentTracer::concurrent(marking_, workers, pacer), [&] { return pacer.must_yield(); });
  return is_idle_ = !has_work();
}

bool Cycle::is_nearly_done() {
  if (!std::exchange(is_idle_, false) && has_work()) return false;
  bool is_all_marked = !has_work();
  parts_.decrements.for_each([&](Ref object) { is_all_marked = is_all_marked && marking_.is_live(object); });
  return ++rounds_ >= kMostRounds || is_all_marked;
}

void Cycle::finish(CollectionScope& collection, Claimant claimant) {
  Pause& pause = collection.pause();
  parts_.workers.begin(collection);
  // The Reclaimer would grey these only later.
  for (auto& packet : parts_.decrements.take_all()) {
    parts_.greys.add(packet);
    parts_.decrements.add(std::move(packet));
  }
  const auto tracer = ConcurrentTracer::in_pause(marking_, parts_.workers, pause);
  collection.time_step("Finalize Marking", [&] { mark(*tracer, [] { return false; }); });
  collection.time_step("GC ref-proc", [&] { tracer->finish(pause, Staff::kAll); });
  collection.verify_marks([this](Ref object) { return marking_.is_live(object); });
  is_under_way_ = false;

  // What was queued is a root now.
  count_roots(parts_, pause);
  reclaimer_.begin(/*feeds_trace=*/false);
  reclaimer_.sweeper().follow_trace();
  parts_.workers.end(collection);
  if (condemned_.empty()) return;
  without_counting_objects(
      collection, [&] { collection.time_step("Evacuate", [&] { evacuate(collection, claimant); }); });
}

void Cycle::evacuate(CollectionScope& collection, Claimant claimant) {
  // So that no decrement is left with an old address.
  reclaimer_.finish_counting();

  // From here on only what stays in place is marked, so the sweep takes the counts from the originals.
  std::ranges::sort(condemned_);
  Tracing tracing{.name = "evacuate", .failure = ForcedPath::kEvacuationFailure};
  for (const Address block : std::exchange(condemned_, {}))
    parts_.heap.marks().set(tracing.condemned.emplace_back(Span::of(block, kBlockSize)), false);
  parts_.heap.keep_pinned(collection.pause(), Line::kCondemned);

  CopyRoom room{parts_.heap, parts_.workers, claimant, /*marks=*/true};
  const MoveWithCount policy{room, parts_.counts};
  const std::vector<Packets<Address>::Packet> remembered = parts_.remembered.take_all();
  const auto push_slots = [&](Worker& worker, std::size_t index) {
    for (const Address slot : remembered[index]) {
      // Its holder may have died, and then its target may have too.
      const Ref target = parts_.remembered.claim(slot) ? parts_.context.memory.format().read(slot) : Ref{};
      if (target && policy.fate_of(target) != Fate::kSkip && parts_.counts.of(target) != 0)
        worker.push(slot.bits);
    }
  };
  tracing.slot_tasks = remembered.size();
  tracing.push_slots = push_slots;
  tracing.roots = parts_.counted_roots;
  evacuated_.add(trace(collection, parts_.workers, policy, tracing).copied.count);
  // That files the blocks that the copies went to.
  parts_.heap.sweep_young(parts_.workers);
  parts_.workers.end(collection);
  count_roots(parts_, collection.pause());
}

}  // namespace gclab::lxr
