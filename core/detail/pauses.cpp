// What stops the world: collections, with the GC locker and verification, and VM operations.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fmt/core.h>

#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/detail/verifier.hpp>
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
  // Read before the release: a woken mutator may take this thread's CPU, and that is no pause.
  const double end_seconds = uptime_seconds();
  lock.resume_others();
  close(event, end_seconds);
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

std::optional<Span> Runtime::collect(World::Lock& lock, CollectionKind wanted, Cause cause,
                                     const Allocation& pending) {
  std::optional<Span> memory;
  // A collector that throws would leave the heap half moved.
  pause(lock, [&](PauseEvent& event, const Stopwatch& stopwatch) noexcept {
    const auto mutators = world_.mutators();
    set_collection_deferred(
        lock, std::any_of(mutators.begin(), mutators.end(),
                          [](const MutatorState* mutator) { return mutator->critical_depth > 0; }));
    if (collection_deferred_) return;

    const std::scoped_lock tables{tables_};
    for (MutatorState* mutator : mutators) mutator->tlab.retire();
    Pause collector_view{*this, event, stopwatch, wanted, cause};
    memory = collector_->collect(collector_view, pending);
    ++collections_;
    tlab_policy_.after_collection(mutators, usage().spaces.front().range.size());
  });
  return memory;
}

void Runtime::collect_explicitly(MutatorState& mutator, Collection collection) {
  const bool full = collection == Collection::kFull;
  if (full && *flags_.disable_explicit_gc) return;
  World::Lock lock{world_, &mutator};
  collect(lock, full ? CollectionKind::kFull : CollectionKind::kYoung, Cause::kExplicit, {});
}

void Runtime::set_collection_deferred(World::Lock& lock, bool deferred) {
  collection_deferred_ = deferred;
  for (MutatorState* mutator : world_.mutators()) mutator->collection_deferred = deferred;
  if (!deferred) lock.notify();
}

void Runtime::await_deferred_collection(MutatorState& mutator) {
  World::Lock lock{world_, &mutator};
  lock.wait([this] { return !collection_deferred_; });
}

// Every thread that leaves its section tries. The pause finds out whether it was the last.
void Runtime::run_deferred_collection(MutatorState& mutator) {
  World::Lock lock{world_, &mutator};
  if (collection_deferred_) collect(lock, CollectionKind::kYoung, Cause::kGcLocker, {});
}

bool Runtime::execute(MutatorState* requester, VmOperation& operation) {
  if (!operation.prologue()) return false;
  {
    World::Lock lock{world_, requester};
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

std::optional<std::uint64_t> Runtime::verify_before(const CollectionEvent& collection) {
  if (!*flags_.verify_before_gc) return std::nullopt;
  return verify("before", collection);
}

void Runtime::verify_after(const CollectionEvent& collection, std::optional<std::uint64_t> hash_before) {
  if (!*flags_.verify_after_gc) return;
  const std::uint64_t hash = verify("after", collection);
  if (hash_before && hash != *hash_before) {
    fail_verification("after", collection,
                      "the reachable objects, their contents or their links have changed");
  }
}

std::uint64_t Runtime::verify(std::string_view when, const CollectionEvent& collection) {
  RootSet queued;
  weak_tables_.list(queued);
  try {
    return verify_heap({usage(), context_.memory.format(), barrier_, embedder_roots(), queued});
  } catch (const HeapFault& fault) {
    fail_verification(when, collection, fault.what());
  }
}

void Runtime::fail_verification(std::string_view when, const CollectionEvent& collection,
                                std::string_view why) {
  const std::string message = fmt::format("heap verification failed {} a {} collection (pause {}): {}", when,
                                          name_of(collection.kind), collections_ + 1, why);
  fmt::print(stderr, "gclab: {}\n", message);
  std::fflush(nullptr);
  events_.emit(&EventSink::on_verification_failure, message);
  std::abort();
}

}  // namespace gclab::detail
