// What stops the world: collections, with the GC locker, and VM operations.
#include <algorithm>
#include <exception>

#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/vm_operation.hpp>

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

void Runtime::pause(World::Lock& lock, FunctionRef<void(PauseEvent&, const Stopwatch&)> work) {
  const Stopwatch stopwatch{born_};
  PauseEvent event{.start_seconds = stopwatch.lap_start_seconds()};
  lock.stop_others();
  event.stopping_seconds = uptime_seconds() - event.start_seconds;
  std::exception_ptr failure;
  try {
    run_on_vm_thread([&] { work(event, stopwatch); });
  } catch (...) {
    failure = std::current_exception();
  }
  const std::vector<PhaseReports::Report> earlier = phases_.take_before(event);
  // Read before the release: a woken mutator may take this thread's CPU, and that is no pause.
  const double end_seconds = uptime_seconds();
  lock.resume_others();
  close(event, end_seconds);
  for (const auto& [handler, phase] : earlier) events_.emit(handler, phase);
  events_.emit(&EventSink::on_pause, event);
  if (failure) std::rethrow_exception(failure);
}

void Runtime::run_on_vm_thread(FunctionRef<void()> work) {
  if (*flags_.use_vm_thread) {
    vm_thread_.post(std::packaged_task<void()>{work}).get();
  } else {
    work();
  }
}

std::optional<Runtime::Served> Runtime::collect(World::Lock& lock, CollectionRequest request,
                                                const Allocation& pending) {
  std::optional<Served> served;
  // A collector that throws would leave the heap half moved.
  pause(lock, [&](PauseEvent& event, const Stopwatch& stopwatch) noexcept {
    if (!gc_locker_.admit(lock, request)) return;
    const bool permanent = request.cause == Cause::kPermanentFull;
    const std::uint64_t refusals_before = context_.memory.refusals(permanent);
    run_collector({*this, event, stopwatch, request.kind, request.cause}, [&](Pause& view) {
      served = Served{collector_->collect(view, pending), view.shortage()};
    });
    const bool lacked_room = served->shortage == Shortage::kHeap || served->shortage == Shortage::kPermanent;
    if (lacked_room && context_.memory.refusals(permanent) != refusals_before)
      served->shortage = Shortage::kSystem;
    limit_thrashing(event, request.cause, pending, *served);
    tlab_policy_.after_collection(world_.mutators(), usage().spaces.front().range.size());
  });
  return served;
}

void Runtime::limit_thrashing(const PauseEvent& event, Cause cause, const Allocation& pending,
                              Served& served) {
  ThrashLimit& concerned = thrash_limits_[cause == Cause::kPermanentFull ? 1 : 0];
  for (ThrashLimit& limit : thrash_limits_) limit.note(event, pending.size != 0_B && &limit == &concerned);
  if (pending.size == 0_B) return;
  if (!served.memory.empty() && concerned.is_exceeded()) {
    fill(served.memory);
    served = {{}, Shortage::kThrashLimit};
  }
  if (served.memory.empty()) concerned.forget();
}

void Runtime::pause_for_background(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                                   FunctionRef<void(Pause&)> work) {
  context_.forced.delay(RaceWindow::kPauseRequest);
  World::Lock lock{world_, &world_.background()};
  if (!still_wanted()) return;
  pause(lock, [&](PauseEvent& event, const Stopwatch& stopwatch) noexcept {
    run_collector({*this, event, stopwatch, kind, cause}, work);
  });
}

void Runtime::report_phases() {
  // A pause is reported under this lock, after the world has resumed, and must come before what it began.
  const World::Lock lock{world_, nullptr};
  for (const auto& [handler, phase] : phases_.take()) events_.emit(handler, phase);
}

void Runtime::run_collector(Pause pause, FunctionRef<void(Pause&)> work) {
  const std::scoped_lock tables{tables_};
  for (MutatorState* mutator : world_.mutators()) retire_buffers(*mutator);
  poisoner_.lift();
  work(pause);
  if (context_.forced.is_on(ForcedPath::kZap)) poisoner_.impose(usage(), object_runs());
  ++collections_;
  barrier_ = collector_->barrier();
  for (MutatorState* mutator : world_.mutators()) mutator->access->adopt(barrier_, context_.forced);
}

void Runtime::collect_explicitly(MutatorState& mutator, Collection collection) {
  const bool full = collection == Collection::kFull;
  if (full && *flags_.disable_explicit_gc) return;
  {
    World::Lock lock{world_, &mutator.safepoint};
    if (!collect(lock, {full ? CollectionKind::kFull : CollectionKind::kYoung, Cause::kExplicit}, {})) return;
  }
  if (ConcurrentWork* const work = collector_->concurrent_work(); full && work != nullptr) {
    mutator.safepoint.block();
    work->await_requested();
    mutator.safepoint.unblock();
  }
}

void Runtime::await_open_gate(MutatorState& mutator) {
  World::Lock lock{world_, &mutator.safepoint};
  gc_locker_.await_open_gate(lock);
}

// Every thread that leaves its section tries. The pause finds out whether it was the last.
void Runtime::run_deferred_collection(MutatorState& mutator) {
  World::Lock lock{world_, &mutator.safepoint};
  if (const std::optional<CollectionRequest> owed = gc_locker_.owed()) collect(lock, *owed, {});
}

bool Runtime::execute(MutatorState* requester, VmOperation& operation) {
  if (!operation.prologue()) return false;
  {
    World::Lock lock{world_, requester != nullptr ? &requester->safepoint : nullptr};
    if (operation.at_safepoint()) {
      pause(lock,
            [&](PauseEvent& /*event*/, const Stopwatch& /*stopwatch*/) { operation.run(object_access()); });
    } else {
      run_on_vm_thread([&] { operation.run(object_access()); });
    }
  }
  operation.epilogue();
  return true;
}

std::future<bool> Runtime::submit(std::unique_ptr<VmOperation> operation) {
  return submitter_->post(std::packaged_task<bool()>{[this, submitted = std::move(operation)]() mutable {
    // Ends the operation's life here, not with a future that may outlive the heap.
    const std::unique_ptr<VmOperation> owned = std::move(submitted);
    return execute(nullptr, *owned);
  }});
}

}  // namespace gclab::detail
