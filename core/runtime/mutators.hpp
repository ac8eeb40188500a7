// Keeps a heap's mutators in step with its collector: their parts, their barriers and their TLAB sizes.
#pragma once

#include <cstdint>
#include <optional>

#include <gclab/core/mutator/tlab_policy.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab::detail {

inline void take_roots(MutatorPart& part, const RootSet& roots) {
  roots.visit_all([&](Ref& root) { root = part.take_root(root); });
}

class Mutators {
 public:
  explicit Mutators(Runtime& runtime);

  // For a mutator's own thread.

  void attach(MutatorState& mutator);
  void detach(MutatorState& mutator);
  void answer_poll(MutatorState& mutator);
  void while_blocked(MutatorState& mutator, FunctionRef<void()> wait);
  static MutatorPart& part_of(const MutatorState& mutator) { return *mutator.access->part_; }

  /// For the background thread.
  void handshake(Handshake visit);
  /// With the pause lock, once all have been asked. Unless a handshake says otherwise, they take their roots.
  void await_answers();

  // For the holder of the pause lock.

  const Barrier& barrier() const { return barrier_; }
  /// By all that ever were. The world must be stopped.
  Bytes allocated() const;
  /// These two around each pause of the collector's.
  void retire_buffers() const;
  void adopt_barrier();
  void resize_tlabs();

 private:
  // Unwinding would leave a handshake unanswered, or a mutator running while it counts as blocked.
  void shake_hands(MutatorState& mutator) const noexcept;
  void report_handshake(double start_seconds) const;
  bool stall(MutatorState& mutator, const char* reason, FunctionRef<void()> wait) noexcept;

  Runtime& runtime_;
  Barrier barrier_;
  TlabPolicy tlab_policy_;
  std::uint32_t attached_ = 0;  ///< Ever.
  Bytes allocated_by_detached_;
  const Handshake* handshake_ = nullptr;
};

}  // namespace gclab::detail
