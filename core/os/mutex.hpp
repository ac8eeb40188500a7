// A lock that workers or mutators hold briefly. A waiter spins before it sleeps, since waking it would take
// longer than the wait. A simulation charges for it, and runs no other worker while it is held.
#pragma once

#include <mutex>

#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab {

class Mutex {
 public:
  /// `name` is a literal, for reports.
  explicit Mutex(const char* name) : name_{name} {}

  void lock() {
    for (unsigned round = 0; round < detail::kBusyRounds; ++round) {
      if (try_lock()) return;
      detail::spin(round);
    }
    mutex_.lock();
    note_locked();
  }

  bool try_lock() {
    if (!mutex_.try_lock()) return false;
    note_locked();
    return true;
  }

  void unlock() {
    if (detail::Simulator* const simulator = detail::Simulator::here()) simulator->note_unlocked(this, name_);
    mutex_.unlock();
  }

 private:
  static void note_locked() {
    if (detail::Simulator* const simulator = detail::Simulator::here()) simulator->note_locked();
  }

  std::mutex mutex_;
  const char* name_;
};

}  // namespace gclab
