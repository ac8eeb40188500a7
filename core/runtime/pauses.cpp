#include <algorithm>
#include <exception>

#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {
namespace {

/// Gives the last collection the rest of the pause, and each worker its idle time.
void close(PauseEvent& pause, double end_seconds) {
  pause.seconds = end_seconds - pause.start_seconds;
  if (pause.collections.empty()) return;
  pause.collections.back().seconds = end_seconds - pause.collections.back().start_seconds;
  for (CollectionEvent& collection : pause.collections) {
    for (WorkerFigures& worker : collection.workers) {
      worker.idle_seconds = std::max(
          0.0, collection.seconds - worker.work_seconds - worker.steal_seconds - worker.termination_seconds);
    }
  }
}

}  // namespace

Pauses::Pauses(Runtime& runtime)
    : runtime_{runtime},
      gc_locker_{runtime.world},
      thrash_limits_{
          ThrashLimit{*runtime.flags.thrash_limit, runtime.context.sizes.heap.maximum, /*apart=*/false},
          ThrashLimit{*runtime.flags.thrash_limit, runtime.context.memory.apart().size(),
                      /*apart=*/true}} {}

void Pauses::run(World::Lock& lock, FunctionRef<void(PauseEvent&, const Stopwatch&)> work) {
  std::optional<HeapClock::Halt> halt;
  if (runtime_.context.clock.counts_work()) halt.emplace(runtime_.context.clock);
  const Stopwatch stopwatch{runtime_.context.clock};
  PauseEvent event{.start_seconds = stopwatch.lap_start_seconds()};
  lock.stop_others();
  event.stopping_seconds = runtime_.uptime_seconds() - event.start_seconds;
  std::exception_ptr failure;
  try {
    run_on_vm_thread([&] { work(event, stopwatch); });
  } catch (...) {
    failure = std::current_exception();
  }
  const std::vector<PhaseReports::Report> earlier = runtime_.phases.take_before(event);
  // Read before the release: a woken mutator may take this thread's CPU, and that is no pause.
  const double end_seconds = runtime_.uptime_seconds();
  halt.reset();
  seconds_ += end_seconds - event.start_seconds;
  const bool asks = std::exchange(defers_roots_, false);
  lock.resume_others(asks);
  if (asks) runtime_.mutators.await_answers();
  close(event, end_seconds);
  for (const auto& [handler, phase] : earlier) runtime_.events.emit(handler, phase);
  runtime_.events.emit(&EventSink::on_pause, event);
  if (failure) std::rethrow_exception(failure);
}

void Pauses::run_on_vm_thread(FunctionRef<void()> work) {
  if (*runtime_.flags.use_vm_thread) {
    vm_thread_.post(std::packaged_task<void()>{work}).get();
  } else {
    work();
  }
}

std::optional<Served> Pauses::collect(World::Lock& lock, CollectionRequest request,
                                      const Allocation& pending) {
  std::optional<Served> served;
  // A collector that throws would leave the heap half moved.
  run(lock, [&](PauseEvent& event, const Stopwatch& stopwatch) noexcept {
    if (!gc_locker_.admit(lock, request)) return;
    const HeapMemory& memory = runtime_.context.memory;
    const bool apart = pending.permanent && !memory.apart().empty();
    const std::uint64_t refusals_before = memory.refusals(apart);
    run_collector({runtime_, event, stopwatch, request.kind, request.cause}, [&](Pause& view) {
      served = Served{runtime_.collector->collect(view, pending), view.shortage()};
      GCLAB_CHECK(!view.defers_roots(), "only a background thread's pause can defer the roots");
    });
    const bool lacked_room = served->shortage == Shortage::kHeap || served->shortage == Shortage::kPermanent;
    if (lacked_room && memory.refusals(apart) != refusals_before) served->shortage = Shortage::kSystem;
    limit_thrashing(event, thrash_limits_[apart ? 1 : 0], pending, *served);
    runtime_.mutators.resize_tlabs();
  });
  return served;
}

void Pauses::limit_thrashing(const PauseEvent& event, ThrashLimit& concerned, const Allocation& pending,
                             Served& served) {
  for (ThrashLimit& limit : thrash_limits_) limit.note(event, pending.size != 0_B && &limit == &concerned);
  if (pending.size == 0_B) return;
  if (!served.memory.empty() && concerned.is_exceeded()) {
    fill(served.memory);
    served = {{}, Shortage::kThrashLimit};
  }
  if (served.memory.empty()) concerned.forget();
}

bool Pauses::run_for_collector(World::Lock& lock, CollectionRequest request, bool moves,
                               FunctionRef<void(Pause&)> work) {
  bool is_admitted = true;
  run(lock, [&](PauseEvent& event, const Stopwatch& stopwatch) noexcept {
    is_admitted = !moves || gc_locker_.admit_move(lock);
    run_collector({runtime_, event, stopwatch, request.kind, request.cause}, [&](Pause& pause) {
      if (is_admitted) work(pause);
      // Or results would take it for a VM operation's, and leave it out.
      if (event.collections.empty()) const CollectionScope whole{pause, request.kind, request.cause};
      defers_roots_ = pause.defers_roots();
      if (defers_roots_) runtime_.defer_shared_roots();
    });
    if (moves) runtime_.mutators.resize_tlabs();
  });
  return is_admitted;
}

void Pauses::run_collector(Pause pause, FunctionRef<void(Pause&)> work) {
  const std::scoped_lock tables{runtime_.tables};
  if (watcher_ != nullptr) watcher_->begin_pause();
  runtime_.checks.before_pause();
  runtime_.mutators.retire_buffers();
  runtime_.conservative_roots.find();
  work(pause);
  runtime_.checks.after_pause();
  ++count_;
  runtime_.mutators.adopt_barrier();
  if (watcher_ != nullptr) watcher_->end_pause();
}

}  // namespace gclab::detail
