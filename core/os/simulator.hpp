// Where code that workers run meets the simulated executor, which runs them all on one thread. On a real
// thread there is no simulator, and each of these calls costs a test.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include <gclab/core/base/api.hpp>

namespace gclab {

struct Whereabouts {
  unsigned cpu;
  unsigned node;  ///< It may have no memory, and so be missing from a Topology.
};

// A simulation cannot see which memory its workers share, unless it is told. These charge a worker for
// fetching the cache line from another, and writers for waiting their turn. `name` is a literal, for reports.

GCLAB_API void note_shared_write(const void* address, const char* name);
GCLAB_API void note_shared_read(const void* address, const char* name);

namespace detail {

/// Its calls concern the worker that is running.
class GCLAB_API Simulator {
 public:
  /// Null unless the caller is a simulated worker.
  static Simulator* here();

  virtual double seconds_in_job() = 0;
  /// Null unless hwloc describes another machine.
  virtual std::optional<Whereabouts> whereabouts() const = 0;

  /// Lets those who are further behind run first. `visits` counts the work since the last call, in objects.
  /// Unless `exactly`, it may stay a little ahead.
  virtual void take_turn(unsigned visits, bool exactly) = 0;
  virtual void idle(double seconds) = 0;
  virtual void park(const std::atomic<std::uint32_t>& word, std::uint32_t expected) = 0;
  virtual void unpark_all(const std::atomic<std::uint32_t>& word) = 0;

  enum class Use : std::uint8_t { kRead, kWrite, kSteal };
  virtual void note_use(const void* address, const char* name, Use use) = 0;
  /// No other worker runs between these two.
  virtual void note_locked() = 0;
  virtual void note_unlocked(const void* address, const char* name) = 0;

 protected:
  ~Simulator() = default;
  static void set_here(Simulator* simulator);
};

/// Before a step whose order among the workers matters, such as claiming a task.
inline void take_turn(unsigned visits = 0) {
  if (Simulator* const simulator = Simulator::here()) [[unlikely]]
    simulator->take_turn(visits, /*exactly=*/true);
}

}  // namespace detail
}  // namespace gclab
