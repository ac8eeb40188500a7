#include <gclab/core/plugin/pause.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {
namespace {

/// Completes what the collector has said of a collection's survivors, by what its spaces hold.
void settle_survival(CollectionEvent& event) {
  if (!event.kind.is_young || event.skipped) {
    event.survived = event.promoted = std::nullopt;
    return;
  }
  const Bytes still_young = event.after.young_used();
  if (event.survived) {
    if (still_young == 0_B) event.promoted = event.survived;
    return;
  }
  // The spaces tell only if the young objects had their own, all moved, and no old one was freed.
  if (event.before.young_capacity() == 0_B || event.before.regions || event.promotion_failed ||
      event.after.old_used() < event.before.old_used())
    return;
  const Bytes promoted = event.promoted.value_or(event.after.old_used() - event.before.old_used());
  event.promoted = promoted;
  event.survived = still_young + promoted;
}

}  // namespace

const HeapContext& Pause::heap() const { return runtime_.context; }

double Pause::uptime_seconds() const { return runtime_.uptime_seconds(); }

std::size_t Pause::mutator_count() const { return runtime_.world.mutators().size(); }

bool Pause::may_move() const { return !runtime_.pauses.gc_locker().is_held(); }

RootSet Pause::roots() const {
  RootSet roots;
  runtime_.list_roots(roots, roots);
  return roots;
}

std::vector<Ref> Pause::pinned() const {
  std::vector<Ref> objects = runtime_.root_registry.pinned();
  std::ranges::copy(runtime_.conservative_roots.objects(), std::back_inserter(objects));
  return objects;
}

CollectionEvent& Pause::last_collection() {
  GCLAB_CHECK(!event_.collections.empty(), "no collection has ended in this pause");
  return event_.collections.back();
}

void Pause::report_resize() {
  if (!event_.collections.empty()) event_.collections.back().resized = runtime_.usage();
}

void Pause::update_weak_tables(std::span<const Span> condemned, FunctionRef<Ref(Ref)> survivor) const {
  weak_tables().sweep(condemned, survivor);
}

bool Pause::keeps_soft_reference(std::uint64_t last_use_ms) const {
  return !clears_soft_references_ && !runtime_.soft_references.has_expired(last_use_ms);
}

detail::WeakTables& Pause::weak_tables() const { return runtime_.weak_tables; }

CollectionScope::CollectionScope(Pause& pause, CollectionKind kind, Cause cause)
    : pause_{pause}, event_{.kind = kind, .cause = cause, .before = pause.runtime_.usage()} {
  pause_.runtime_.checks.before(event_);
  if (pause_.runtime_.policy_clock) policy_start_ = pause_.runtime_.policy_clock();
}

void CollectionScope::time_step(const char* name, FunctionRef<void()> work) {
  const double start = pause_.uptime_seconds();
  work();
  event_.steps.push_back({name, start, pause_.uptime_seconds() - start});
}

void CollectionScope::verify_marks(FunctionRef<bool(Ref)> is_marked) const {
  pause_.runtime_.checks.verify_marks(event_, is_marked);
}

CollectionScope::~CollectionScope() {
  detail::Runtime& runtime = pause_.runtime_;
  event_.after = runtime.usage();
  settle_survival(event_);
  runtime.checks.after(event_);

  const detail::Lap lap = pause_.stopwatch_.lap();
  event_.start_seconds = lap.start_seconds;
  event_.seconds = lap.seconds;
  event_.user_seconds = lap.user_seconds;
  event_.system_seconds = lap.system_seconds;
  pause_.last_interval_ = policy_start_ ? Interval{*policy_start_, runtime.policy_clock()}
                                        : Interval{lap.start_seconds, lap.start_seconds + lap.seconds};

  const double end_seconds = runtime.context.clock.counts_work() ? pause_.last_interval_.end_seconds
                                                                 : lap.start_seconds + lap.seconds;
  runtime.soft_references.advance_to(static_cast<std::uint64_t>(end_seconds * 1000));
  if (event_.kind == CollectionKind::kFull || event_.interrupted_cycle) runtime.note_reclaimed(event_.after);
  pause_.event_.collections.push_back(std::move(event_));
}

}  // namespace gclab
