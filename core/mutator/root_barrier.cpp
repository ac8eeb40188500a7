#include <gclab/core/mutator/root_barrier.hpp>

namespace gclab::detail {

Ref RootBarrier::read(Ref& root) const {
  const std::scoped_lock lock{tables_};
  return pass(root);
}

Ref RootBarrier::pass(Ref& root) const {
  Ref held = std::atomic_ref{root}.load(std::memory_order_acquire);
  if (!held || !part_) return held;
  const Ref taken = part_->take_root(held);
  // Relaxed: readers take the lock, or find the barrier down.
  if (taken != held) std::atomic_ref{root}.compare_exchange_strong(held, taken, std::memory_order_relaxed);
  return taken;
}

}  // namespace gclab::detail
