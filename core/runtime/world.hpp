// Stops a heap's mutators and its background thread. A pause runs on the thread that asks for it.
//
// Invariant: a mutator waits for the pause lock only while blocked, so whoever holds it can stop them all.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include <gclab/core/mutator/mutator_state.hpp>

namespace gclab::detail {

class World {
 public:
  World() { background_.block(); }

  /// The pause lock. Its holder, which is null for a thread that pauses do not stop, is running.
  class Lock {
   public:
    Lock(World& world, SafepointState* holder) : world_{world}, holder_{holder} {
      blocked([&] { lock_.lock(); });
    }

    /// Lets go of the lock until another holder has called notify() and `done()` is true.
    template <class Predicate>
    void wait(Predicate done) {
      blocked([&] { world_.changed_.wait(lock_, done); });
    }
    void notify() { world_.changed_.notify_all(); }

    void attach(MutatorState& mutator) { world_.mutators_.push_back(&mutator); }
    void detach(MutatorState& mutator) { std::erase(world_.mutators_, &mutator); }

    void stop_others() {
      for_others([](SafepointState& other) { other.request_stop(); });
      for_others([](SafepointState& other) { other.await_blocked(); });
    }
    /// Only the background thread `asks`.
    void resume_others(bool asks = false) {
      int sleepers = 0;
      for_others([&](SafepointState& other) {
        if (other.resume(asks, sleepers < kWokenAtOnce ? unpark_all : line_up)) ++sleepers;
      });
      if (sleepers > kWokenAtOnce) wake_line();
    }

   private:
    template <class Wait>
    void blocked(Wait wait) {
      if (holder_ != nullptr) holder_->block();
      wait();
      if (holder_ != nullptr) holder_->unblock();
    }

    template <class Action>
    void for_others(Action action) {
      for (MutatorState* mutator : world_.mutators_) {
        if (&mutator->safepoint != holder_) action(mutator->safepoint);
      }
      if (&world_.background_ != holder_) action(world_.background_);
    }

    World& world_;
    SafepointState* holder_;
    std::unique_lock<std::mutex> lock_{world_.mutex_, std::defer_lock};
  };

  /// For the holder of the lock.
  std::span<MutatorState* const> mutators() const { return mutators_; }
  /// Blocked, unless a collector has such a thread.
  SafepointState& background() { return background_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<MutatorState*> mutators_;
  alignas(64) SafepointState background_;
};

}  // namespace gclab::detail
