// The built-in policies for how an idle worker waits for the end of a trace.
#include <gclab/core/os/waiting.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/policies.hpp>

namespace gclab::detail {
namespace {

class Park final : public TerminationPolicy {
 public:
  /// A spinning worker that has no CPU of its own only delays the one it waits for.
  explicit Park(Setup& setup) : rounds_{setup.may_spin ? kSpinRounds : 0} {}
  bool keeps_spinning(unsigned /*worker*/, unsigned round) override { return round < rounds_; }

 private:
  unsigned rounds_;
};

class Spin final : public TerminationPolicy {
 public:
  bool keeps_spinning(unsigned /*worker*/, unsigned /*round*/) override { return true; }
};

/// Relaxed throughout: a wrong answer costs a wake-up or a little parallelism. The end of a trace wakes all.
class OneSpinner final : public TerminationPolicy {
 public:
  bool keeps_spinning(unsigned worker, unsigned /*round*/) override {
    unsigned seen = lookout_.load(std::memory_order_relaxed);
    return seen == worker ||
           (seen == kNobody && lookout_.compare_exchange_strong(seen, worker, std::memory_order_relaxed));
  }
  void stop_waiting(unsigned worker) override {
    if (lookout_.load(std::memory_order_relaxed) == worker)
      lookout_.store(kNobody, std::memory_order_relaxed);
  }
  bool has_lookout() const override { return lookout_.load(std::memory_order_relaxed) != kNobody; }

 private:
  static constexpr unsigned kNobody = ~0U;
  alignas(64) std::atomic<unsigned> lookout_{kNobody};
};

}  // namespace

void add_termination_policies(Registry& registry) {
  registry.add<Park>("park", "Each spins for about as long as waking would take, then sleeps");
  registry.add<Spin>("spin", "All spin and yield until the trace ends");
  registry.add<OneSpinner>("one-spinner", "One spins and yields, and the rest sleep");
}

}  // namespace gclab::detail
