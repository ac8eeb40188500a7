// The order of the stages, and what changes between them.
#include "cycle.hpp"

namespace gclab::shenandoah {

const Cycle::Plan& Cycle::plan_of(Stage stage) {
  using C = Cycle;
  static constexpr std::array<Plan, 10> kPlans{{
      {"mark-old", {&C::mark_old}},
      {"reset", {&C::plan_old_marking, &C::clear_old_marks}},
      {"mark", {&C::take_roots, &C::list_snapshot, &C::scan_cards, &C::mark}},
      {"clear-references", {&C::clear_references}},
      {"choose", {&C::enqueue, &C::count, &C::choose}},
      {"evacuate", {&C::take_roots, &C::evacuate}},
      {"update",
       {&C::list_promoted, &C::record_promoted, &C::list_holders, &C::update, &C::update_weak_tables}},
      {"cleanup", {&C::clear_marks, &C::retain_kept, &C::release}},
      {"clear-old-references", {&C::clear_references}},
      {"sweep-old", {&C::enqueue, &C::begin_old_sweep, &C::sweep_old, &C::end_old_sweep}},
  }};
  return kPlans.at(static_cast<std::size_t>(stage));
}

bool Cycle::work(const CycleStep& step) {
  const auto& planned = plan_of(stage_).steps;
  const std::span steps{planned.begin(), std::find(planned.begin(), planned.end(), nullptr)};
  // Marking is the last step of its stage, and may have more to do after it was done.
  if (next_step_ == steps.size() && !may_end_stage()) --next_step_;
  while (next_step_ < steps.size() && (this->*steps[next_step_])(step)) ++next_step_;
  return next_step_ == steps.size();
}

bool Cycle::may_end_stage() const {
  if (stage_ == Stage::kIdle) return !parts_.old.has_work();
  return stage_ != Stage::kMark || !parts_.young.has_work();
}

std::optional<CollectionKind> Cycle::pause_to_end_stage() const {
  if (stage_ == Stage::kIdle) return kFinalOldMark;
  if (stage_ == Stage::kReset) return kInitMark;
  if (stage_ == Stage::kMark) return kFinalMark;
  if (stage_ == Stage::kChoose && !collection_set_.condemned().empty()) return kInitEvacuation;
  return std::nullopt;
}

bool Cycle::is_requested() const {
  return whole_ == Whole::kEvacuatesOld || (parts_.pacing.requests().pending() && !parts_.old.is_on());
}

void Cycle::start() {
  parts_.pacing.note_start();
  is_concurrent_ = true;
  stage_ = Stage::kReset;
  next_step_ = 0;
  ++turn_;
}

void Cycle::end_stage() {
  stage_ = next_stage();
  next_step_ = 0;
  ++turn_;
}

Stage Cycle::next_stage() {
  switch (stage_) {
    case Stage::kIdle:
      parts_.old.finish();
      return Stage::kClearOld;
    case Stage::kReset:
      parts_.eden.retire();
      parts_.regions.set_in_cycle(true);
      if (starts_old_marking_) parts_.old.start();
      parts_.young.start(starts_old_marking_ ? &parts_.old : nullptr);
      return Stage::kMark;
    case Stage::kMark:
      parts_.young.finish();
      return Stage::kClear;
    case Stage::kChoose:
      if (collection_set_.condemned().empty()) return Stage::kUpdate;
      fresh_ = parts_.eden.retire();
      parts_.forces_failures = parts_.heap.forced.strikes_collection(ForcedPath::kEvacuationFailure);
      return Stage::kEvacuate;
    case Stage::kRelease:
    case Stage::kSweepOld:
      return Stage::kIdle;
    default:
      return static_cast<Stage>(static_cast<unsigned>(stage_) + 1);
  }
}

void Cycle::finish(const CycleStep& step) {
  is_concurrent_ = false;
  while (stage_ != Stage::kIdle) {
    if (work(step) && may_end_stage()) end_stage();
  }
}

Barrier Cycle::barrier() const {
  const Span heap = parts_.heap.memory.reserved();
  const RegionMap& map = parts_.regions.map();
  Barrier barrier = parts_.flags.is_generational() ? parts_.old_slots.card_marking() : Barrier::none();
  // Only an object of a snapshot can hold a reference that its marking has yet to see.
  if (parts_.young.is_on()) {
    barrier.stores.holders = map.filter(heap, kYoung | kAnyOld);
  } else if (parts_.old.is_on()) {
    barrier.stores.holders = map.filter(heap, kOldSnapshot);
  }
  if ((stage_ == Stage::kEvacuate || stage_ == Stage::kUpdate) && !collection_set_.condemned().empty())
    barrier.loads = map.filter(heap, kCondemned);
  return barrier;
}

bool Cycle::is_marked(Ref object) const {
  return !parts_.regions.map().has_any(object, old_.has_marks() ? kYoung | kOldSnapshot : kYoung) ||
         parts_.live.is_marked(object);
}

bool Cycle::accounts_for(Address slot, Ref target) const {
  const RegionMap& map = parts_.regions.map();
  const bool is_recording = stage_ >= Stage::kEvacuate && stage_ <= Stage::kRelease;
  return is_recording || (map.traits(slot) & kAnyOld) == 0 ||
         parts_.old_slots.accounts_for(slot, map.has_any(target, kAnyYoung));
}

void Cycle::note_compacted() {
  ++turn_;
  old_.note_compacted();
  whole_ = Whole::kNone;
  parts_.pacing.requests().note_begun();
  parts_.pacing.requests().note_finished();
  parts_.regions.resize(std::max(parts_.heap.sizes.heap.initial, parts_.regions.census().in_use() * 3));
  settle_sizes();
  parts_.pacing.note_end(/*is_typical=*/false, /*next_is_mixed=*/false);
}

// Between two cycles the mutators should get several times what they allocate during one.
void Cycle::settle_sizes() {
  Regions& regions = parts_.regions;
  const Regions::Census before = regions.census();
  const Bytes wanted =
      before.in_use() + std::clamp(parts_.pacing.need() * 3, before.in_use() / 2, before.in_use() * 4);
  if (wanted > before.committed) regions.resize(wanted);
  const Regions::Census census = regions.census();
  regions.set_reserve(std::min(census.committed * *parts_.flags.reserve / 100,
                               align_down((census.free() + census.uncommitted) / 2, regions.region_size())));
  regions.tally();
}

}  // namespace gclab::shenandoah
