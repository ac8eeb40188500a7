#include <gclab/collectors/hotspot/adaptive/ergonomics.hpp>

namespace gclab {

Ergonomics::Ergonomics(Generations& generations, const Rules& rules)
    : generations_{generations},
      promotion_{rules.average_weight.value_or(*generations.flags().average_weight),
                 *generations.flags().promoted_padding} {
  if (sizes_.adaptive) {
    policy_.emplace(generations.heap().flags, sizes_, times_);
    generations.propose_tenuring_threshold(policy_->tenuring_threshold());
  }
  if (rules.moving_boundary && *generations.flags().moves_boundary) boundary_.emplace(generations);
  if (rules.overhead_limit && *generations.flags().limits_overhead) limit_.emplace(generations, times_);
}

void Ergonomics::before_collection(Pause& pause) const {
  if (limit_ && limit_->is_near()) pause.clear_soft_references();
}

bool Ergonomics::count(TimesOfKind& kind, Pause& pause) const {
  const bool counts = pause.cause() != Cause::kExplicit || *flags_.counts_explicit;
  counts ? kind.add(pause.last_interval()) : kind.pass_over(pause.last_interval());
  return counts;
}

void Ergonomics::after_young(Pause& pause) {
  if (limit_) limit_->note_young();
  const bool counts = count(times_.young, pause);
  if (!policy_) return;
  if (counts) resize_young(pause);

  generations_.propose_tenuring_threshold(policy_->tenuring_threshold());
  if (!generations_.threshold_was_negotiable()) return;
  CollectionEvent& event = pause.last_collection();
  event.tenuring_threshold = policy_->tenuring_threshold();
  Tenuring& tenuring = event.tenuring ? *event.tenuring : event.tenuring.emplace();
  tenuring.desired_survivor_size = survivor_;
  tenuring.max_threshold = sizes_.max_tenuring_threshold;
}

void Ergonomics::resize_young(Pause& pause) {
  // Across a moving boundary, young may have what old has not committed. If it is the costlier, it may also
  // have what old has free beyond its own goal.
  const Bytes old_goal = old_.used() + next_promotion() + policy_->old_room();
  const Bytes old_keeps =
      times_.young.cost() > times_.full.cost() ? old_goal : std::max(old_goal, old_.space().capacity());
  const Bytes spare =
      old_.reserved().size() - std::min(align_up(old_keeps, sizes_.alignment), old_.reserved().size());
  const Bytes largest = young_.reserved().size() + (boundary_ ? spare : 0_B);

  SizingReport& report = pause.last_collection().sizing;
  const auto [eden, survivor] = policy_->after_young(
      {.pause = pause.last_interval(),
       .eden = young_.eden().capacity(),
       .survivor = std::min(survivor_, std::max(align_down(largest / 3, sizes_.alignment), sizes_.alignment)),
       .survived = young_.from().used(),
       .overflowed = generations_.survivors_overflowed() ? generations_.promoted() : 0_B,
       .old_capacity = old_.space().capacity(),
       .smallest = std::min(sizes_.young.minimum, young_.reserved().size()),
       .largest = largest},
      report);
  report.inputs = policy_->inputs(next_promotion());

  const Bytes size = eden + survivor * 2;
  if (boundary_) boundary_->give_to_young(sizes_.heap.maximum - size, "young_growth", report);
  young_.resize(std::min(size, young_.reserved().size()), survivor);
  survivor_ = survivor;
  pause.report_resize();
}

void Ergonomics::after_full(Pause& pause, bool swept) {
  SizingReport& report = pause.last_collection().sizing;
  const bool counts = count(times_.full, pause);
  Bytes wanted = old_.space().capacity();
  if (policy_ && counts) wanted = decide_old(pause.last_interval().end_seconds, report);

  const Bytes capacity = old_.space().capacity();
  if (wanted > capacity) old_.expand(wanted - capacity);
  if (wanted < capacity && !swept) old_.shrink(capacity - wanted);
  if (boundary_) settle_boundary(wanted, report);
  if (limit_ && pause.cause() != Cause::kExplicit) limit_->note_full();
}

Bytes Ergonomics::decide_old(double now, SizingReport& report) {
  // Across a moving boundary, old may have what young has not committed. If it is the costlier, it may also
  // have half of eden.
  const Bytes spare = young_.reserved().size() - young_.committed() +
                      (times_.full.cost() > times_.young.cost() ? young_.eden().capacity() / 2 : 0_B);
  const SpaceUsage old = old_.usage();
  report.inputs = policy_->inputs(next_promotion());
  return policy_->after_full(
      {.now = now,
       .eden = young_.eden().capacity(),
       .capacity = old.range.size(),
       .used = old.used(),
       .next_promotion = next_promotion(),
       .smallest = std::min(sizes_.old.minimum, old_.reserved().size()),
       .largest = old_.reserved().size() + (boundary_ ? align_down(spare, sizes_.alignment) : 0_B)},
      report);
}

void Ergonomics::settle_boundary(Bytes wanted, SizingReport& report) {
  boundary_->absorb_eden(report);
  // Without room for a promotion every collection is a full one; but young must keep most of what is free.
  const Bytes live = old_.used() + young_.used();
  const Bytes needed = live + std::min(next_promotion(), (sizes_.heap.maximum - live) / 3);
  boundary_->give_to_old(std::max(needed, wanted), needed > wanted ? "old_full" : "old_growth", report);
  if (policy_ || old_.reserved().size() <= std::max(needed, sizes_.old.maximum)) return;

  // No policy will ask for young's room back.
  boundary_->give_to_young(std::max(needed, sizes_.old.maximum), "old_freed", report);
  const Bytes size = std::min(sizes_.young.initial, young_.reserved().size());
  young_.resize(size, size == sizes_.young.initial ? sizes_.survivor_initial : young_.to().capacity());
}

std::optional<Bytes> Ergonomics::after_cycle(Interval initial_mark, Interval remark, SizingReport& report) {
  times_.full.add(std::max(initial_mark.seconds(), remark.seconds()),
                  initial_mark.seconds() + remark.seconds(), remark.end_seconds);
  if (!policy_) return std::nullopt;
  return decide_old(remark.end_seconds, report);
}

void Ergonomics::make_room_in_old(Pause& pause, Bytes size) {
  if (!boundary_) return;
  SizingReport& report = pause.last_collection().sizing;
  if (old_.used() + size <= old_.reserved().size() ||
      old_.used() + young_.eden().used() + size > boundary_->old_limit())
    return;
  old_.expand(old_.reserved().size());
  boundary_->absorb_eden(report);
  boundary_->give_to_old(old_.used() + size, "allocation", report);
  pause.report_resize();
}

Span Ergonomics::allocate_at_any_cost(Pause& pause, Bytes size) {
  if (!policy_) return {};
  if (const Span memory = old_.allocate_expanding(size); !memory.empty()) return memory;
  const Bytes grain = sizes_.alignment;
  const Bytes largest = young_.reserved().size();
  if (young_.eden().used() + size + grain * 2 > largest || !young_.resize(largest, grain)) return {};
  survivor_ = grain;
  pause.report_resize();
  return young_.eden().claim(size);
}

Span Ergonomics::unless_over_limit(Pause& pause, const Allocation& pending, Span memory) {
  if (pending.size == 0_B || !limit_ || !limit_->take_exceeded()) return memory;
  fill(memory);
  pause.blame(Shortage::kOverheadLimit);
  return {};
}

}  // namespace gclab
