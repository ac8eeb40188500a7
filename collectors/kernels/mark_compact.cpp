#include <algorithm>

#include <gclab/collectors/kernels/detail/instructions.hpp>
#include <gclab/collectors/kernels/detail/region_mover.hpp>
#include <gclab/collectors/kernels/mark.hpp>
#include <gclab/collectors/kernels/mark_compact.hpp>
#include <gclab/core/collector.hpp>

namespace gclab {
namespace {

constexpr Bytes kRegionSize = LiveMap::kRegionSize;

/// The start of every region in use, in the order of compaction.
std::vector<Address> regions_of(std::span<Space* const> spaces) {
  std::vector<Address> regions;
  for (const Space* space : spaces) {
    for (Address start = space->bottom(); start < space->top(); start += kRegionSize)
      regions.push_back(start);
  }
  return regions;
}

/// For passes that touch only side tables, so that one region is too small a task.
template <class Action>
void for_each_in_batches(Workers& workers, Phase phase, std::span<const Address> regions, Action action) {
  constexpr std::size_t kBatch = 64;
  constexpr std::size_t kBatchesWorthWaking = 8;
  const std::size_t batches = (regions.size() + kBatch - 1) / kBatch;
  if (batches < kBatchesWorthWaking) phase.staff = Staff::kOne;
  workers.for_each(phase, batches, [&](Worker&, std::size_t batch) {
    for (const Address region :
         regions.subspan(batch * kBatch, std::min(kBatch, regions.size() - batch * kBatch))) {
      action(region);
    }
  });
}

Liveness liveness_of(const detail::CompactionPlan& plan, std::span<const Address> regions, const Space& old) {
  Liveness liveness;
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
  const std::vector<Address> regions = regions_of(spaces);
  const detail::Instructions instructions{pause.heap().flags};

  workers.begin(collection);
  detail::mark_only(pause, workers, compaction.staff, live_);

  for_each_in_batches(workers, {"count", compaction.staff}, regions,
                      [&](Address region) { instructions.run([&] { plan_.count(region); }); });

  compaction.old.cards().set(old.used_span(), Card::kClean);
  plan_.lay_out(regions, spaces, compaction.dense_prefix(liveness_of(plan_, regions, old)),
                compaction.overflow);

  move(pause, workers, compaction, regions);
  pause.update_weak_tables(pause.heap().memory.reserved(), [this](Ref object) {
    return live_.is_marked(object) ? plan_.forward(object) : Ref{};
  });
  // As in HotSpot: when objects are left young, any old card may refer to them.
  if (!std::all_of(compaction.young.begin(), compaction.young.end(),
                   [](Space* space) { return space->empty(); })) {
    compaction.old.cards().set(old.used_span(), Card::kDirty);
  }

  for_each_in_batches(workers, {"clear marks", compaction.staff}, regions, [&](Address region) {
    if (plan_.region(region).live != 0_B) live_.clear_region(region);
  });
  collection.event().workers = workers.take_figures();
}

void MarkCompact::move(Pause& pause, Workers& workers, const Compaction& compaction,
                       std::span<const Address> regions) {
  const RootSet roots = pause.roots();
  const detail::Instructions instructions{pause.heap().flags};
  region_buffers_.resize(workers.size());

  pause.heap().memory.format().visit([&]<class Codec>(const Codec& codec) {
    const detail::RegionMover<Codec> shared{codec, plan_, compaction.old,
                                            detail::choose_squeeze(instructions.extended())};
    workers.for_each({"move", compaction.staff}, roots.task_count() + regions.size(),
                     [&](Worker& worker, std::size_t task) {
                       if (task < roots.task_count()) {
                         roots.visit(task, [this](Ref& root) { root = plan_.forward(root); });
                         return;
                       }
                       std::vector<std::uint64_t>& buffer = region_buffers_[worker.index()];
                       buffer.resize((kRegionSize + detail::kSqueezeOverrun) / kWord);
                       instructions.run([&] {
                         // A copy on the stack, which the compiler knows that no slot aliases.
                         const detail::RegionMover<Codec> mover = shared;
                         mover.move(regions[task - roots.task_count()], Address::of(buffer.data()));
                       });
                     });
  });
}

}  // namespace gclab
