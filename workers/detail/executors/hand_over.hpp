// Tells ThreadSanitizer of an ordering that oneTBB provides. It cannot see one inside the system's library,
// and a suppression would hide every race within a task. In other builds this is nothing.
#pragma once

#if defined(GCLAB_TSAN)
#include <sanitizer/tsan_interface.h>
#endif

namespace gclab::detail {

/// What a thread did before give() happens before what another does after take().
struct HandOver {
#if defined(GCLAB_TSAN)
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

/// Takes at the start of a scope, and gives at its end.
class [[nodiscard]] Visit {
 public:
  explicit Visit(HandOver& hand_over) : hand_over_{hand_over} { hand_over_.take(); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { hand_over_.give(); }

 private:
  HandOver& hand_over_;
};

}  // namespace gclab::detail
