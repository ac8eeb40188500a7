// A heap's mutators, and the stopping of them. A pause runs on the thread that asks for it.
//
// Invariant: a mutator waits for the pause lock only while blocked, so whoever holds it can stop them all.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include <gclab/core/detail/mutator_state.hpp>

namespace gclab::detail {

class World {
 public:
  /// The pause lock. Its holder, a mutator or (null) any other thread, is running and will not be stopped.
  class Lock {
   public:
    Lock(World& world, MutatorState* holder) : world_{world}, holder_{holder} {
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
      for_others([](MutatorState& other) { other.safepoint.request_stop(); });
      for_others([](MutatorState& other) { other.safepoint.await_blocked(); });
    }
    void resume_others() {
      for_others([](MutatorState& other) { other.safepoint.resume(); });
    }

   private:
    template <class Wait>
    void blocked(Wait wait) {
      if (holder_ != nullptr) holder_->safepoint.block();
      wait();
      if (holder_ != nullptr) holder_->safepoint.unblock();
    }

    template <class Action>
    void for_others(Action action) {
      for (MutatorState* mutator : world_.mutators_) {
        if (mutator != holder_) action(*mutator);
      }
    }

    World& world_;
    MutatorState* holder_;
    std::unique_lock<std::mutex> lock_{world_.mutex_, std::defer_lock};
  };

  /// For the holder of the lock.
  std::span<MutatorState* const> mutators() const { return mutators_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<MutatorState*> mutators_;
};

}  // namespace gclab::detail
