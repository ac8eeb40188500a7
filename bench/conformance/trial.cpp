#include <latch>
#include <thread>

#include <fmt/format.h>

#include <gclab/bench/conformance/delayed_executor.hpp>
#include <gclab/bench/conformance/scripts.hpp>
#include <gclab/bench/conformance/trial.hpp>
#include <gclab/bench/run/data_parallel.hpp>

namespace gclab::bench::conformance {
namespace {

class TrialSink final : public EventSink {
 public:
  explicit TrialSink(Witness& witness) : witness_{witness} {}

 private:
  void on_pause(const PauseEvent& pause) override {
    witness_.progress.collections.add(pause.collections.size());
  }
  void on_phase_start(const ConcurrentPhase& /*phase*/) override { witness_.progress.phases.add(); }
  void on_verification_failure(std::string_view message) override { witness_.fail(std::string{message}); }

  Witness& witness_;
};

/// So that cases differ from each other, and each is the same whether it runs alone or not.
std::uint64_t seed_for(const Subject& subject, const Case& test) {
  auto seed = static_cast<std::uint64_t>(subject.seed);
  for (const char letter : test.name) seed = seed * 131 + static_cast<unsigned char>(letter);
  return seed;
}

/// False if an explicit full collection is ignored, or treats the young generation as live.
bool collects_fully(const Heap& heap) {
  const auto is_set_to = [&](std::string_view name, bool value) {
    const auto* const flag = dynamic_cast<const Flag<bool>*>(heap.flags().find(name));
    return flag != nullptr && **flag == value;
  };
  return !is_set_to("DisableExplicitGC", true) && !is_set_to("ExplicitGCInvokesConcurrent", true) &&
         !is_set_to("UseCMSCompactAtFullCollection", false);
}

template <class Body>
void failing_on_exception(Witness& witness, Body body) {
  try {
    body();
  } catch (const std::exception& error) {
    witness.fail(fmt::format("an exception escaped: {}", error.what()));
  }
}

void run_script(Mirror& mirror) {
  mirror.test().script(mirror);
  mirror.compare();
  mirror.drop_roots();
}

/// The first mutator only waits, with an object in each root, while the others run the script.
void run_on_threads(const Stage& stage, Mirror& first, const SharedSlots& shared) {
  Heap& heap = first.mutator().heap();
  fill_roots(first);
  std::latch attached{stage.test.mutators};
  const auto run_one = [&](std::size_t index) {
    Mutator mutator{heap};
    Mirror mirror{stage, mutator, {shared.array, shared.header, index, shared.mutators}};
    mirror.block([&] { attached.arrive_and_wait(); });
    failing_on_exception(stage.witness, [&] { run_script(mirror); });
  };
  first.block([&] {
    std::vector<std::jthread> threads;
    // Caught here, since the threads that did start would never get past the latch to be joined.
    failing_on_exception(stage.witness, [&] {
      for (std::size_t index = 1; index < shared.mutators; ++index) threads.emplace_back(run_one, index);
    });
  });
  first.note_others_have_left();
  first.compare();
}

void run_mutators(const Stage& stage, Heap& heap) {
  const std::size_t mutators = stage.test.mutators == 1 ? 1 : stage.test.mutators + 1;
  Mutator mutator{heap};
  const Global array{mutator, mutator.allocate_references(mutators * RootTable::kEachKind)};
  const SharedSlots shared{array, header_of(array.get()), 0, mutators};
  Mirror mirror{stage, mutator, shared};
  failing_on_exception(stage.witness, [&] {
    mutators == 1 ? run_script(mirror) : run_on_threads(stage, mirror, shared);
    // Whatever the case did, the heap must still be of use.
    fill_roots(mirror);
    mirror.collect(Collection::kFull);
  });
}

}  // namespace

HeapOptions options_for(const Subject& subject, const Case& test) {
  HeapOptions options{.flags = flags_of(test, subject.traits.reclaims, subject.dialect),
                      .dialect = test.permanent ? Dialect::kJdk7 : subject.dialect,
                      .log = subject.log,
                      .append_to_logs = true};
  if (test.simulates) {
    const std::uint64_t seed = seed_for(subject, test) % INT64_MAX + 1;
    options.flags.insert(options.flags.end(),
                         {"-XX:GCExecutor=simulated", fmt::format("-XX:GCSimulationSeed={}", seed),
                          fmt::format("-XX:GCDelaySeed={}", seed),
                          "-XX:GCDelayWindows=arrival,sharing,stealing,termination,forwarding,compaction"});
  }
  options.flags.insert(options.flags.end(), subject.flags.begin(), subject.flags.end());
  return options;
}

void run_trial(const Subject& subject, const Case& test, Witness& witness) {
  const std::uint64_t seed = seed_for(subject, test);
  HeapOptions options = options_for(subject, test);
  Registry registry = subject.registry;
  if (test.delays_workers) delay_workers(registry, options, seed);
  const std::shared_ptr<void> any_number_of_threads = lift_tbb_thread_limit();
  TrialSink sink{witness};
  std::string failed_write;
  options.on_log_failure = [&](std::string_view message) { failed_write = message; };
  {
    Heap heap{registry, options};
    heap.subscribe(sink);
    if (detail::Internals::runtime(heap).collector->concurrent_work() != nullptr)
      witness.progress.background_threads.add();
    const Stage stage{subject,
                      test,
                      seed,
                      collects_fully(heap),
                      detail::Internals::runtime(heap).conservative_roots.are_used(),
                      witness};
    failing_on_exception(witness, [&] { run_mutators(stage, heap); });
  }
  if (!failed_write.empty()) throw ConfigError{failed_write};
}

}  // namespace gclab::bench::conformance
