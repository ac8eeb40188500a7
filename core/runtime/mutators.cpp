#include <algorithm>

#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {
namespace {

Barrier barrier_of(const Runtime& runtime) {
  const Barrier barrier = runtime.collector->barrier();
  GCLAB_CHECK(barrier.loads.range.empty() || runtime.context.traits().may_filter_loads(),
              "a collector with a load barrier must be registered with .filters_loads = true");
  return barrier;
}

}  // namespace

Mutators::Mutators(Runtime& runtime)
    : runtime_{runtime},
      barrier_{barrier_of(runtime)},
      tlab_policy_{runtime.context.flags.get<TlabFlags>(), runtime.usage().spaces.at(0).range.size(),
                   runtime.context.sizes.object_alignment} {}

void Mutators::attach(MutatorState& mutator) {
  if (runtime_.conservative_roots.are_used())
    mutator.safepoint.keep_stack(runtime_.context.memory.collected());
  World::Lock lock{runtime_.world, nullptr};
  mutator.access->part_ = runtime_.collector->attach();
  part_of(mutator).stall_ = [this, &mutator](const char* reason, FunctionRef<void()> wait) {
    return stall(mutator, reason, wait);
  };
  mutator.access->adopt(barrier_, runtime_.context.forced);
  mutator.gate_closed = runtime_.pauses.gc_locker().is_gate_closed();
  mutator.last_hash = (2 * attached_++ + 1) * 0x2545f491;  // Odd, and so not zero.
  lock.attach(mutator);
  tlab_policy_.start(mutator, runtime_.world.mutators().size());
}

void Mutators::detach(MutatorState& mutator) {
  GCLAB_CHECK(mutator.locals.slots().empty(), "a Mutator is destroyed before its Locals");
  World::Lock lock{runtime_.world, &mutator.safepoint};
  GCLAB_CHECK(mutator.root_sources.empty(), "a Mutator is destroyed before its RootSources");
  mutator.replace_tlab({});
  allocated_by_detached_ += mutator.allocated_ever();
  mutator.access->flush();
  mutator.access->part_.reset();
  mutator.access->log_.reset();
  lock.detach(mutator);
}

void Mutators::answer_poll(MutatorState& mutator) {
  if (!mutator.safepoint.is_asked()) {
    mutator.safepoint.block();
    mutator.safepoint.unblock();
    if (!mutator.safepoint.is_asked()) return;
  }
  const double start = runtime_.uptime_seconds();
  shake_hands(mutator);
  mutator.safepoint.answer();
  report_handshake(start);
}

void Mutators::handshake(Handshake visit) {
  const World::Lock lock{runtime_.world, &runtime_.world.background()};
  handshake_ = &visit;
  barrier_ = barrier_of(runtime_);
  for (MutatorState* mutator : runtime_.world.mutators()) mutator->safepoint.ask();
  await_answers();
  handshake_ = nullptr;
}

void Mutators::await_answers() {
  for (MutatorState* mutator : runtime_.world.mutators()) {
    if (mutator->safepoint.await_answer()) continue;
    const double start = runtime_.uptime_seconds();
    shake_hands(*mutator);
    if (mutator->safepoint.resume()) report_handshake(start);
  }
}

void Mutators::shake_hands(MutatorState& mutator) const noexcept {
  RootSet roots = runtime_.no_roots();
  mutator.list_roots([&](std::span<Ref> array) { roots.add(array); });
  if (handshake_ == nullptr) take_roots(part_of(mutator), roots);
  mutator.access->flush();
  if (handshake_ == nullptr) return;
  mutator.access->adopt(barrier_, runtime_.context.forced);
  (*handshake_)(part_of(mutator), roots);
}

void Mutators::report_handshake(double start_seconds) const {
  constexpr double kShortestStall = 100e-6;
  if (const double seconds = runtime_.uptime_seconds() - start_seconds; seconds >= kShortestStall)
    runtime_.events.emit(&EventSink::on_stall, StallEvent{"Handshake", start_seconds, seconds});
}

void Mutators::while_blocked(MutatorState& mutator, FunctionRef<void()> wait) {
  mutator.safepoint.block();
  wait();
  mutator.safepoint.unblock();
  if (mutator.safepoint.stop_requested()) answer_poll(mutator);
}

bool Mutators::stall(MutatorState& mutator, const char* reason, FunctionRef<void()> wait) noexcept {
  if (mutator.critical_depth > 0) return false;
  const double start = runtime_.uptime_seconds();
  const double paused_before = runtime_.pauses.seconds();
  mutator.safepoint.block();
  wait();
  mutator.safepoint.unblock();
  const double seconds = runtime_.uptime_seconds() - start;
  const double paused = std::min(seconds, runtime_.pauses.seconds() - paused_before);
  runtime_.events.emit(&EventSink::on_stall, StallEvent{reason, start, seconds, paused});
  if (mutator.safepoint.stop_requested()) answer_poll(mutator);
  return true;
}

Bytes Mutators::allocated() const {
  Bytes sum = allocated_by_detached_;
  for (const MutatorState* mutator : runtime_.world.mutators()) sum += mutator->allocated_ever();
  return sum;
}

void Mutators::retire_buffers() const {
  for (MutatorState* mutator : runtime_.world.mutators()) {
    mutator->replace_tlab({});
    mutator->access->flush();
  }
}

void Mutators::adopt_barrier() {
  barrier_ = barrier_of(runtime_);
  for (MutatorState* mutator : runtime_.world.mutators())
    mutator->access->adopt(barrier_, runtime_.context.forced);
}

void Mutators::resize_tlabs() {
  tlab_policy_.after_collection(runtime_.world.mutators(), runtime_.usage().spaces.front().range.size());
}

}  // namespace gclab::detail
