// Counts hardware events in user space through perf_event_open, for the mutators and the collector apart.
//
// A thread is given to a side, and the kernel adds to its counters all the threads that it starts from then
// on, ended ones too. So a thousand mutators that one thread starts need no descriptors of their own.
//
// Invariant: an event is counted on every thread that was added, or has no figure and a reason.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include <gclab/core/runtime/standstill.hpp>

namespace gclab::bench {

struct CountedEvent {
  const char* name;    ///< Its key in a result.
  std::uint32_t type;  ///< These two as in perf_event_attr.
  std::uint64_t config;
};

/// cycles, instructions, cache_misses and tlb_misses.
std::span<const CountedEvent> hardware_events();

/// What read(2) gives for a counter. With more events than the CPU has counters, each runs part of the time.
struct CounterReading {
  std::uint64_t value = 0;
  std::uint64_t enabled = 0;  ///< Nanoseconds, as is the next.
  std::uint64_t running = 0;

  CounterReading operator+(const CounterReading& other) const;
  CounterReading operator-(const CounterReading& other) const;
  /// The value, had it run all the time. Null if it never got its turn.
  std::optional<std::uint64_t> scaled() const;
};

struct EventCount {
  struct Sides {
    std::uint64_t mutator;
    std::uint64_t gc;
  };
  const char* name;
  std::optional<Sides> sides;
};

struct HardwareCounts {
  std::vector<EventCount> events;  ///< Empty if none has a figure.
  std::string refusal;             ///< Why any has none.
};

enum class CountedSide : std::uint8_t { kMutator, kGc };

/// One thread at a time may use it.
class HardwareCounters final : public detail::PauseWatcher {
 public:
  explicit HardwareCounters(std::span<const CountedEvent> events = hardware_events());
  HardwareCounters(const HardwareCounters&) = delete;
  HardwareCounters& operator=(const HardwareCounters&) = delete;
  ~HardwareCounters() override;

  /// Counts a thread from now on: one of this process or of a child, which descends from none that was added.
  /// One that has already ended is passed over.
  void add(pid_t thread, CountedSide side);
  /// False once the kernel has refused every event.
  bool counts_any() const;

  /// Forgets all that was counted so far.
  void restart();
  /// Between these two, what the mutators' threads do is the collector's.
  void begin_pause() override;
  void end_pause() override;
  HardwareCounts read() const;

 private:
  struct Event {
    CountedEvent what;
    std::array<std::vector<int>, 2> descriptors{};  ///< By side, as is the next.
    std::array<CounterReading, 2> at_restart{};
    CounterReading at_pause{};  ///< Of the mutators' threads, when the last one began.
    CounterReading in_pauses{};
    std::string refusal{};

    CounterReading total(CountedSide side) const;
    std::optional<EventCount::Sides> sides() const;
    void close();
  };

  std::vector<Event> events_;
};

/// The kernel's numbers for them. Empty if the process is gone.
std::vector<pid_t> threads_of(pid_t process);

/// What a user can do about that errno from perf_event_open, at that kernel.perf_event_paranoid.
std::string explain_counter_refusal(int error, int paranoia);

}  // namespace gclab::bench
