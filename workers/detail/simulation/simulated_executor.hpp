// A gang whose workers are simulated. A job moves the heap's clock on by the time that is predicted for it.
#pragma once

#include <gclab/workers/detail/executors/gang.hpp>
#include <gclab/workers/detail/simulation/scheduler.hpp>

namespace gclab::detail {

class SimulatedExecutor final : public Executor {
 public:
  explicit SimulatedExecutor(const Setup& setup);
  ~SimulatedExecutor() override;

  void run(const Job& job) override;
  /// The same, as a phase to report. `work_seconds` gives the workers' sum so far.
  void run(const Job& job, PhaseFigures phase, FunctionRef<double()> work_seconds);
  /// Adds what has run since the last call.
  void report(CollectionEvent& collection);

 private:
  HeapClock& clock_;
  Gang gang_{/*caller_works=*/true, /*may_spin=*/true};
  unsigned serving_;
  Scheduler scheduler_;
  std::vector<PhaseFigures> phases_;
  double last_end_ = 0;  ///< On the heap's clock.
};

}  // namespace gclab::detail
