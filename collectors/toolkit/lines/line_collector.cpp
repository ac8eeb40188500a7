#include <gclab/collectors/toolkit/lines/line_collector.hpp>

namespace gclab {
namespace {

constexpr unsigned kMostDefragmentations = 32;
constexpr std::size_t kWordsPerTask = 32;

bool is_large(Bytes size) { return size > MarkRegionSpace::kLargestObject; }

}  // namespace

void without_counting_objects(CollectionScope& collection, FunctionRef<void()> work) {
  std::vector<WorkerFigures>& workers = collection.event().workers;
  std::vector<std::uint64_t> before(workers.size());
  std::ranges::transform(workers, before.begin(), &WorkerFigures::objects);
  work();
  before.resize(workers.size());
  for (std::size_t index = 0; index < workers.size(); ++index) workers[index].objects = before[index];
}

Span LineMutator::allocate(Collector& collector, const Allocation& request) {
  const Span memory = claim(request);
  return memory.empty() && request.collection_deferred && !request.is_tlab() ? collector.allocate(request)
                                                                             : memory;
}

Span LineMutator::claim(const Allocation& request) {
  if (is_large(request.size)) return heap_.allocate_large(Claimant::kMutator, request.size);
  const bool overflows = cursor_.overflows(request.size);
  // The mutator keeps its TLAB, and asks again for the object alone.
  if (overflows && request.is_tlab()) return {};
  const Span memory = cursor_.claim(request.size, request.tlab_size);
  if (overflows) overflowed_.add(memory.size().count);
  heap_.note_fresh(memory);
  return memory;
}

LineCollector::LineCollector(HeapContext& context, const LineHeap::Sizing& sizing, bool has_nursery)
    : context_{context}, heap_{context, sizing}, has_nursery_{has_nursery} {}

bool LineCollector::holds(Ref object) const {
  const auto is_in = [&](Span part) { return part.contains(object.address()); };
  if (std::ranges::none_of(heap_.committed(), is_in)) return false;
  const Header header = header_of(object);
  const Address last = object.address() + (header.is_forwarded() ? kWord : header.size()) - kWord;
  // A young object may lie on any free line.
  return heap_.has_young() ||
         (heap_.lines().is_old(object) && (heap_.is_large(object) || heap_.lines().is_old(Ref::at(last))));
}

Span LineCollector::allocate(const Allocation& request) {
  // In a heap that is nearly full, the rest of this block may be all that the mutators get.
  const auto claim = [&] {
    if (is_large(request.size)) return heap_.allocate_large(Claimant::kCollector, request.size);
    HoleCursor cursor{heap_, Claimant::kCollector};
    const Span memory = cursor.claim(request.size);
    cursor.hand_on();
    heap_.note_fresh(memory);
    return memory;
  };
  const Span memory = claim();
  return memory.empty() && heap_.grow_for(request.size) ? claim() : memory;
}

Span LineCollector::collect(Pause& pause, const Allocation& pending) {
  heap_.forget_handed_on();
  const bool ran_young = pause.wanted() != CollectionKind::kFull && collect_young(pause, pending.size);
  if (!ran_young) collect_full(pause, Claimant::kCollector);
  if (pending.size == 0_B) return {};
  if (const Span memory = allocate(pending); !memory.empty()) return memory;
  if (const Span memory = defragment_for(pause, pending); !memory.empty()) return memory;
  pause.clear_soft_references();
  return defragment_for(pause, pending);
}

void LineCollector::find_objects(std::span<const Address> words, std::span<Ref> objects) {
  const std::size_t in_blocks =
      std::ranges::lower_bound(words, heap_.committed().front().end) - words.begin();
  const std::size_t tasks = (in_blocks + kWordsPerTask - 1) / kWordsPerTask;
  workers_.for_each_item({"find roots", Staff::kAll}, tasks, 1, [&](Worker&, std::size_t task) {
    const std::size_t first = task * kWordsPerTask;
    const std::span some = words.subspan(first, std::min(kWordsPerTask, in_blocks - first));
    find_in_runs(*heap_.fresh(), some, objects.subspan(first));
    find_old_objects(some, objects.subspan(first));
  });
  for (std::size_t index = in_blocks; index < words.size(); ++index)
    objects[index] = heap_.large_object_at(words[index]);
}

// What is sparse is known exactly only after a trace, so a round that frees anything may help the next.
Span LineCollector::defragment_for(Pause& pause, const Allocation& pending) {
  for (unsigned round = 0; round < kMostDefragmentations; ++round) {
    const LineHeap::Census before = heap_.census();
    const bool is_exact = pause.last_collection().kind == CollectionKind::kFull;
    collect_full(pause, is_exact ? Claimant::kLastResort : Claimant::kCollector);
    if (const Span memory = allocate(pending); !memory.empty()) return memory;
    const LineHeap::Census after = heap_.census();
    if (after.live + pending.size > context_.sizes.heap.maximum) break;
    if (is_exact && after.free <= before.free && after.available() <= before.available() &&
        after.live >= before.live)
      break;
  }
  return {};
}

void LineCollector::allow(double survival, Bytes most) {
  const LineHeap::Census census = heap_.census();
  heap_.allow({.survival = survival,
               .headroom = std::min(census.capacity * *line_flags_.headroom / 100, census.free / 2),
               .most = most,
               .uses_narrow_holes = !has_nursery_ || census.narrow > census.available() * 2,
               .is_cheap_to_collect = has_nursery_});
}

std::vector<Address> LineCollector::condemn(const Pause& pause, Claimant claimant,
                                            std::optional<Bytes> for_later) {
  const LineHeap::Census census = heap_.census();
  const bool is_fragmented = census.scattered() * 8 > census.capacity - census.live;
  if (*line_flags_.defragment == "never" ||
      (*line_flags_.defragment == "auto" && claimant != Claimant::kLastResort && !is_fragmented))
    return {};
  std::vector<Address> blocks = heap_.condemn(pause, workers_, claimant, for_later);
  if (!blocks.empty()) defragmentations_.add();
  return blocks;
}

}  // namespace gclab
