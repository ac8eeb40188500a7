#include <gclab/core/mutator/root_barrier.hpp>

namespace gclab::detail {

Ref RootBarrier::read(Ref& root) const {
  if (!is_up()) return root;
  const std::scoped_lock lock{tables_};
  return pass(root);
}

// Release, paired with pass(), which may meet the new value too.
void RootBarrier::write(Ref& root, Ref value) {
  std::atomic_ref{root}.store(value, std::memory_order_release);
}

Ref RootBarrier::pass(Ref& root) const {
  Ref held = std::atomic_ref{root}.load(std::memory_order_acquire);
  if (!is_object(held) || !part_) return held;
  const Ref taken = part_->take_root(held);
  // Relaxed: readers take the lock, or find the barrier down.
  if (taken != held) std::atomic_ref{root}.compare_exchange_strong(held, taken, std::memory_order_relaxed);
  return taken;
}

}  // namespace gclab::detail
