#include <algorithm>

#include <gclab/collectors/toolkit/compact/mark_compact.hpp>
#include <gclab/collectors/toolkit/compact/region_mover.hpp>
#include <gclab/collectors/toolkit/mark/mark.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab {
namespace {

constexpr Bytes kRegionSize = LiveMap::kRegionSize;
/// In a pass that touches only side tables.
constexpr std::size_t kRegionsPerTask = 64;

/// The start of every region in use.
void add_regions(std::vector<Address>& regions, Span used) {
  const std::size_t first = regions.size();
  regions.resize(first + align_up(used.size(), kRegionSize) / kRegionSize);
  for (std::size_t index = first; index < regions.size(); ++index)
    regions[index] = used.start + kRegionSize * (index - first);
}

/// Of all that is in use, in the permanent generation too.
void dirty_cards(const OldSpace& old) {
  old.cards().set(old.space().used_span(), Card::kDirty);
  if (old.permanent() != nullptr) dirty_cards(*old.permanent());
}

Liveness liveness_of(const detail::CompactionPlan& plan, std::span<const Address> regions, const Space& old) {
  Liveness liveness;
  liveness.old_regions.reserve(old.used() / kRegionSize);
  for (const Address region : regions) {
    const Bytes live = plan.region(region).live;
    (region < old.top() ? liveness.old : liveness.young) += live;
    if (region + kRegionSize <= old.top()) liveness.old_regions.push_back(live);
  }
  return liveness;
}

}  // namespace

void MarkCompact::collect(CollectionScope& collection, Workers& workers, const Compaction& compaction) {
  Pause& pause = collection.pause();
  Space& old = compaction.old.space();
  std::vector<Space*> spaces{&old};
  spaces.insert(spaces.end(), compaction.young.begin(), compaction.young.end());
  OldSpace* const permanent = compaction.old.permanent();
  std::vector<Address> regions;
  if (permanent != nullptr) add_regions(regions, permanent->space().used_span());
  const std::size_t apart = regions.size();
  for (const Space* space : spaces) add_regions(regions, space->used_span());
  const std::span sliding = std::span{regions}.subspan(apart);

  workers.begin(collection);
  detail::mark_only(collection, workers, compaction.staff, live_, pause.heap().memory.collected().start,
                    &compaction.old.starts());
  count(pause, workers, compaction.staff, regions, &compaction.old.cards(), old.top());

  if (permanent != nullptr) plan_.lay_out_apart(std::span{regions}.first(apart), permanent->space());
  plan_.lay_out(sliding, spaces, compaction.dense_prefix(liveness_of(plan_, sliding, old)),
                compaction.overflow);

  carry_out(collection, workers, compaction.staff, {compaction.old.starts(), compaction.old.reserved().end},
            regions);
  // As in HotSpot: when objects are left young, any old card may refer to them.
  if (!std::all_of(compaction.young.begin(), compaction.young.end(),
                   [](Space* space) { return space->empty(); })) {
    dirty_cards(compaction.old);
  }
}

void MarkCompact::collect(CollectionScope& collection, Workers& workers, const ObjectStarts& starts,
                          FunctionRef<RegionCompaction()> choose) {
  Pause& pause = collection.pause();
  const Span heap = pause.heap().memory.reserved();
  workers.begin(collection);
  detail::mark_only(collection, workers, Staff::kAll, live_, heap.start, &starts);

  const RegionCompaction compaction = choose();
  std::vector<Address> regions;
  for (const Span object : compaction.pinned) add_regions(regions, object);
  const std::size_t pinned = regions.size();
  for (const Space* space : compaction.spaces) add_regions(regions, space->used_span());
  count(pause, workers, Staff::kAll, regions, compaction.cards, heap.end);
  plan_.pin(std::span{regions}.first(pinned));
  plan_.lay_out(std::span{regions}.subspan(pinned), compaction.spaces, 0, Overflow::kNextSpace);
  carry_out(collection, workers, Staff::kAll, {starts, heap.end, /*anew=*/true}, regions);
}

void MarkCompact::count(Pause& pause, Workers& workers, Staff staff, std::span<const Address> regions,
                        const CardTable* cards, Address cards_end) {
  const detail::Instructions instructions{pause.heap().flags};
  workers.for_each_item({"count", staff}, regions.size(), kRegionsPerTask, [&](Worker&, std::size_t index) {
    instructions.run([&] { plan_.count(regions[index]); });
    if (cards != nullptr && regions[index] < cards_end)
      cards->set(Span::of(regions[index], kRegionSize), Card::kClean);
  });
}

void MarkCompact::carry_out(CollectionScope& collection, Workers& workers, Staff staff,
                            const detail::Recording& recording, std::span<const Address> regions) {
  Pause& pause = collection.pause();
  move(pause, workers, staff, recording, regions);
  pause.update_weak_tables(pause.heap().memory.collected(), [this](Ref object) {
    return live_.is_marked(object) ? plan_.forward(object) : Ref{};
  });
  workers.for_each_item({"clear marks", staff}, regions.size(), kRegionsPerTask,
                        [&](Worker&, std::size_t index) {
                          if (plan_.region(regions[index]).live != 0_B) live_.clear_region(regions[index]);
                        });
  workers.end(collection);
}

void MarkCompact::move(Pause& pause, Workers& workers, Staff staff, const detail::Recording& recording,
                       std::span<const Address> regions) {
  const RootSet roots = pause.roots();
  const detail::Instructions instructions{pause.heap().flags};
  const ObjectStripes archived{{pause.heap().memory.shared_writable()}, &recording.starts};
  const std::size_t outside = roots.task_count() + archived.count();
  region_buffers_.resize(workers.size());

  pause.heap().memory.format().visit([&]<class Codec>(const Codec& codec) {
    const detail::RegionMover<Codec> mover{codec, plan_, recording, instructions,
                                           detail::choose_squeeze(instructions.extended())};
    workers.for_each({"move", staff}, outside + regions.size(), [&](Worker& worker, std::size_t task) {
      if (task >= roots.task_count() && task < outside)
        return mover.update_in_place(archived[task - roots.task_count()]);
      if (task < roots.task_count()) {
        roots.visit(task, [this](Ref& root) { root = plan_.forward(root); });
        return;
      }
      std::vector<std::uint64_t>& buffer = region_buffers_[worker.index()];
      buffer.resize((kRegionSize + detail::kSqueezeOverrun) / kWord);
      worker.figures().traffic += plan_.traffic(regions[task - outside]);
      pause.heap().forced.delay(RaceWindow::kCompaction);
      mover.move(regions[task - outside], Address::of(buffer.data()));
    });
  });
}

}  // namespace gclab
