#include <cmath>

#include <gclab/core/os/heap_clock.hpp>
#include <gclab/core/os/simulator.hpp>

namespace gclab::detail {
namespace {

/// To about a nanosecond. Sums and differences of such times are exact, whenever a pause starts.
double in_whole_ticks(double seconds) { return std::ceil(seconds * 0x1p30) / 0x1p30; }

}  // namespace

double HeapClock::seconds() const {
  const double halted_at = halted_at_.load(std::memory_order_relaxed);
  if (halted_at == kRunning) return seconds_between(born_, Clock::now()) - lag();
  Simulator* const simulator = Simulator::here();
  return halted_at + (simulator != nullptr ? in_whole_ticks(simulator->seconds_in_job()) : 0);
}

HeapClock::Halt::Halt(HeapClock& clock)
    : clock_{clock}, is_outermost_{clock.halted_at_.load(std::memory_order_relaxed) == kRunning} {
  if (is_outermost_) clock_.halted_at_.store(in_whole_ticks(clock_.seconds()), std::memory_order_relaxed);
}

HeapClock::Halt::~Halt() {
  if (!is_outermost_) return;
  clock_.lag_.store(seconds_between(clock_.born_, Clock::now()) - clock_.seconds(),
                    std::memory_order_relaxed);
  clock_.halted_at_.store(kRunning, std::memory_order_relaxed);
}

void HeapClock::advance(double seconds) {
  advanced_ += in_whole_ticks(seconds);
  halted_at_.fetch_add(in_whole_ticks(seconds), std::memory_order_relaxed);
}

}  // namespace gclab::detail
