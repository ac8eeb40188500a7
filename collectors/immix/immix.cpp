#include "immix.hpp"

namespace gclab::immix {
namespace {

class MarkOrEvacuate : public TracePolicy {
 public:
  static constexpr bool kMostlyMarks = true;

  explicit MarkOrEvacuate(CopyRoom& room)
      : lines_{room.heap().lines()}, marks_{room.heap().marks()}, room_{&room} {}

  void begin(Worker& worker) { worker_ = &worker; }

  Fate fate_of(Ref object) const {
    return lines_.at(object.address()) == Line::kCondemned ? Fate::kCopy : Fate::kMark;
  }
  /// An original is never marked, so every slot that leads to one is updated.
  bool follows(Address /*slot*/, Ref target) const { return !marks_.is_marked(target); }

  bool try_mark(Ref object, Header header) const {
    return marks_.try_mark(object, header, header.size(), worker_->alone());
  }
  bool is_marked(Ref object) const { return marks_.is_marked(object); }

  Plabs plabs(unsigned worker) const { return {.survivors = room_->plab(worker)}; }
  void note_pinned(Ref object, Header header) const { try_mark(object, header); }

 private:
  LineTable lines_;
  LiveMap marks_;
  CopyRoom* room_;
  Worker* worker_ = nullptr;
};

class Immix final : public WholeHeap {
 public:
  explicit Immix(HeapContext& context) : WholeHeap{context, /*has_nursery=*/false} { allow(/*survival=*/0); }

 private:
  bool collect_young(Pause& /*pause*/, Bytes /*pending*/) override { return false; }

  void collect_full(Pause& pause, Claimant claimant) override {
    collect_whole_heap(pause, claimant, [](CollectionScope&) {});
    allow(/*survival=*/0);
    pause.report_resize();
  }
};

}  // namespace

void WholeHeap::collect_whole_heap(Pause& pause, Claimant claimant,
                                   FunctionRef<void(CollectionScope&)> prepare) {
  {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    prepare(collection);
    trace_and_sweep(collection, claimant);
  }
  if (pause.cause() != Cause::kExplicit && is_worth_tracing_again()) {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    trace_and_sweep(collection, claimant);
  }
  heap_.resize(/*may_shrink=*/true);
}

// A second trace knows what is sparse, and has all that the first freed to copy into.
bool WholeHeap::is_worth_tracing_again() const {
  const LineHeap::Census census = heap_.census();
  const Bytes usable = census.available() + (has_nursery() ? 0_B : census.narrow / 2);
  return *line_flags_.defragment != "never" &&
         census.scattered() > std::max(usable * 2, census.capacity / 16);
}

void WholeHeap::trace_and_sweep(CollectionScope& collection, Claimant claimant) {
  workers_.begin(collection);
  if (!condemn(collection.pause(), claimant).empty()) {
    heap_.keep_pinned(collection.pause(), Line::kCondemned);
    CopyRoom room{heap_, workers_, claimant, &heap_.marks()};
    const Tracing whole{.condemned = {context_.memory.reserved()}, .failure = ForcedPath::kEvacuationFailure};
    evacuated_.add(trace(collection, workers_, MarkOrEvacuate{room}, whole).copied.count);
  } else {
    mark(collection, workers_, heap_.marks());
  }
  heap_.sweep_unmarked(workers_, survivors());
  workers_.end(collection);

  const LineHeap::Census census = heap_.census();
  marked_.add(census.live.count);
  marked_lines_.add((census.live + census.wasted).count);
}

void add_to(Registry& registry, const std::string& name) {
  registry.add_flags<LineFlags>(name);
  registry.add<Immix>(name, "All workers mark blocks and lines, and evacuate the sparsest blocks",
                      sizing::line_heap_traits("Immix", /*has_nursery=*/false));
}

}  // namespace gclab::immix
