// Under ZapUnusedHeapArea, tells AddressSanitizer of the memory that collections have freed, so that it
// reports the use of a stale Ref where that happens. In a process without the sanitizer it does nothing.
//
// Invariant: nothing is poisoned while the collector has a pause, since kernels read dead words on purpose.
#pragma once

#include <vector>

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

/// Its members are for pauses, but for hand_out().
class Poisoner {
 public:
  Poisoner() = default;
  Poisoner(const Poisoner&) = delete;
  Poisoner& operator=(const Poisoner&) = delete;
  ~Poisoner() { lift(); }

  void lift() const;
  void add(const std::vector<Span>& freed);
  /// On all that is still free, but not in a space with free lists, which writes to what it hands out.
  void impose(const HeapUsage& usage, std::vector<Span> in_use);

  /// Any mutator.
  static void hand_out(Span memory);

 private:
  std::vector<Span> freed_;
};

}  // namespace gclab::detail
