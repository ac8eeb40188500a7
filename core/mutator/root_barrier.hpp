// After Pause::defer_roots(), the roots that all mutators share are handed to the collector one by one, and
// whoever reads one before that is over hands it in first.
//
// Invariant: the barrier goes up only in a pause, and a root passes it only under the heap's `tables` lock.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include <gclab/core/object/codec.hpp>
#include <gclab/core/os/courteous_mutex.hpp>
#include <gclab/core/plugin/mutator_part.hpp>

namespace gclab::detail {

class GCLAB_API RootBarrier {
 public:
  RootBarrier(CourteousMutex& tables, const ReferenceFormat& format) : tables_{tables}, format_{format} {}

  bool is_object(Ref value) const { return format_.is_object(value); }

  /// Acquire, paired with lower(): whoever finds it down finds every root passed.
  bool is_up() const { return is_up_.load(std::memory_order_acquire); }
  /// While it is up, this takes the lock.
  Ref read(Ref& root) const;
  static void write(Ref& root, Ref value);

  // Under the lock.

  void raise(std::unique_ptr<MutatorPart> part) {
    part_ = std::move(part);
    is_up_.store(true, std::memory_order_relaxed);
  }
  void lower() {
    std::exchange(part_, nullptr)->flush();
    is_up_.store(false, std::memory_order_release);
  }
  /// Returns what the root now holds, or did before a mutator stored there.
  Ref pass(Ref& root) const;

 private:
  std::atomic<bool> is_up_{false};
  CourteousMutex& tables_;
  const ReferenceFormat& format_;
  std::unique_ptr<MutatorPart> part_;
};

}  // namespace gclab::detail
