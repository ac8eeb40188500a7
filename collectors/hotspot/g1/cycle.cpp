#include "cycle.hpp"

#include <functional>

namespace gclab::g1 {
namespace {

/// Mutators never stop logging. With no more than this left, the remark is short.
constexpr std::size_t kFewBuffers = 8;
/// With more than this, the log goes before the rest of the trace.
constexpr std::size_t kManyBuffers = 64;
constexpr std::size_t kFewRootTasks = 8;
constexpr unsigned kHolesAtOnce = 256;

/// Whole ones, since a young region has no recorded starts from which to go on.
ObjectStripe first_objects_of(Span rest) {
  Address end = rest.start;
  while (end < RegionPackets::little_of(rest).end) end += header_of(Ref::at(end)).size();
  return {rest.start, {rest.start, end}};
}

}  // namespace

void Cycle::start(Pause& pause) {
  ++number_;
  snapshot_ = regions_.select(std::mem_fn(&Region::is_old));
  for (Region* const region : snapshot_) {
    regions_.zones().change(region->zones(), Zones::kInSnapshot);
    region->dead = 0_B;
  }
  // What is promoted into the rest of this region is born marked.
  if (const Region* open = parts_.promotion.current())
    live_.set({open->space.top(), open->space.end()}, true);

  const auto tracer = ConcurrentTracer::in_pause(marking_, parts_.workers, pause);
  const RootSet roots = pause.roots();
  parts_.workers.for_each({"initial mark", roots.task_count() > kFewRootTasks ? Staff::kAll : Staff::kOne},
                          roots.task_count(), [&](Worker& worker, std::size_t task) {
                            roots.visit(task, [&](Ref root) { tracer->keep_alive(worker, root); });
                            marking_.put_aside(worker);
                          });
  packets_ = RegionPackets{regions_.select_with_archive(std::mem_fn(&Region::is_young)), &regions_.archive()};
  stage_ = Stage::kRootRegions;
}

bool Cycle::scan_root_regions(Workers& workers, const Pacer& pacer) {
  return stage_ != Stage::kRootRegions ||
         scan_root_regions(*ConcurrentTracer::concurrent(marking_, workers, pacer), workers,
                           [&] { return pacer.must_yield(); });
}

void Cycle::finish_root_regions(Pause& pause) {
  if (stage_ != Stage::kRootRegions) return;
  scan_root_regions(*ConcurrentTracer::in_pause(marking_, parts_.workers, pause), parts_.workers,
                    [] { return false; });
}

bool Cycle::scan_root_regions(ConcurrentTracer& tracer, Workers& workers, FunctionRef<bool()> must_yield) {
  const bool done =
      packets_.step(workers, "root regions", must_yield, [&](Worker& worker, Region& region, Span rest) {
        const ObjectStripe stripe = region.is_young()
                                        ? first_objects_of(rest)
                                        : ObjectStripe::in(region.space.bottom(), rest, regions_.starts());
        tracer.scan_holders(worker, stripe);
        marking_.put_aside(worker);
        return stripe.window.end;
      });
  if (done) stage_ = Stage::kMark;
  return done;
}

void Cycle::trace(ConcurrentTracer& tracer, FunctionRef<bool()> must_yield) {
  std::vector<SnapshotLog::Buffer> buffers = log_.take_all();
  tracer.trace({"mark", Staff::kAll}, buffers.size(), [&](Worker& worker, std::size_t index) {
    if (index >= kFewBuffers && must_yield()) return log_.add(std::move(buffers[index]));
    for (const Ref object : buffers[index]) tracer.keep_alive(worker, object);
  });
}

bool Cycle::mark(Workers& workers, const Pacer& pacer) {
  const Pacer until_log_is_long = pacer.interrupted_by([this] { return log_.count() > kManyBuffers; });
  trace(*ConcurrentTracer::concurrent(marking_, workers, until_log_is_long),
        [&] { return pacer.must_yield(); });
  return log_.count() <= kFewBuffers && !marking_.has_work();
}

void Cycle::remark(CollectionScope& collection) {
  Pause& pause = collection.pause();
  parts_.workers.begin(collection);
  const auto tracer = ConcurrentTracer::in_pause(marking_, parts_.workers, pause);
  collection.time_step("Finalize Marking", [&] { trace(*tracer, [] { return false; }); });
  collection.time_step("GC ref-proc", [&] { tracer->finish(pause, Staff::kAll); });
  parts_.workers.end(collection);
  collection.verify_marks([this](Ref object) { return marking_.is_live(object); });
  packets_ = RegionPackets{snapshot_};
  stage_ = Stage::kScrub;
}

bool Cycle::scrub(Workers& workers, const Pacer& pacer) {
  return packets_.step(
      workers, "scrub", [&] { return pacer.must_yield(); },
      [this](Worker&, Region& region, Span rest) { return scrub_a_little(region, rest); });
}

Address Cycle::scrub_a_little(Region& region, Span rest) const {
  for (unsigned holes = 0; holes < kHolesAtOnce && !rest.empty(); ++holes) {
    const Span hole = live_.next_hole(rest);
    rest.start = hole.end;
    region.dead += hole.size();
    parts_.heap.forced.zap(hole);
    regions_.starts().fill(hole);
    // The card in which the hole ends may have named one of its objects.
    if (hole.end < region.space.top()) regions_.starts().record(hole.end, kWord);
  }
  if (rest.empty()) live_.clear(region.space.range());
  return rest.start;
}

void Cycle::clean_up() {
  std::vector<Region*> marked;
  for (Region* const region : std::exchange(snapshot_, {})) {
    regions_.zones().change(region->zones(), 0, Zones::kInSnapshot);
    if (region->live() == 0_B) {
      if (region == parts_.promotion.current()) parts_.promotion.go_on_in(nullptr);
      regions_.release(*region);
    } else if (region->role == Role::kHumongous) {
      region->awaits_rebuild =
          *parts_.flags.eager_reclaim && regions_.zones().try_add(region->space.bottom(), Zones::kRemembered);
      if (region->awaits_rebuild) awaiting_rebuild_.push_back(region);
    } else if (region != parts_.promotion.current()) {
      marked.push_back(region);
    }
  }
  parts_.candidates.choose_among(std::move(marked));
  if (!awaiting_rebuild_.empty() || !parts_.candidates.waiting().empty())
    packets_ = RegionPackets{regions_.select_with_archive(&RememberedSets::has_slots), &regions_.archive()};
  stage_ = Stage::kRebuild;
}

bool Cycle::rebuild(Workers& workers, const Pacer& pacer) {
  const bool done = packets_.step(
      workers, "rebuild", [&] { return pacer.must_yield(); },
      [this](Worker&, Region& region, Span rest) {
        parts_.remembered_sets.rebuild(region, RegionPackets::little_of(rest));
        return RegionPackets::little_of(rest).end;
      });
  if (!done) return false;
  for (Region* const array : std::exchange(awaiting_rebuild_, {})) array->awaits_rebuild = false;
  stage_ = Stage::kIdle;
  return true;
}

void Cycle::abandon() {
  for (const Region* region : std::exchange(snapshot_, {})) {
    regions_.zones().change(region->zones(), 0, Zones::kInSnapshot);
    live_.clear(region->space.range());
  }
  for (Region* const array : std::exchange(awaiting_rebuild_, {})) {
    regions_.zones().change(array->zones(), 0, Zones::kRemembered);
    array->awaits_rebuild = false;
  }
  parts_.candidates.drop_all();
  marking_.abandon();
  log_.take_all();
  packets_ = {};
  stage_ = Stage::kIdle;
}

}  // namespace gclab::g1
