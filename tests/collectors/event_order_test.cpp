// The order of pauses and phases as sinks meet it, with the threads held where they would race.
#include <gmock/gmock.h>

#include "support/g1_heap.hpp"
#include "support/hoarder.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

/// Ends one phase, and starts another, just when a pause is waiting for it.
class Dawdler final : public Hoarder, private ConcurrentWork {
 public:
  Dawdler(HeapContext& heap, std::atomic<int>& step) : Hoarder{heap}, step_{step} {}
  ConcurrentWork* concurrent_work() override { return this; }

 private:
  void run(Background& background) override {
    background.stand_aside([&] { eventually([&] { return step_ == 1; }); });
    background.run_phase("ending", [&](ConcurrentPhase&) {
      step_ = 2;
      eventually([&] { return background.pause_wanted(); });
    });
    step_ = 3;
    eventually([&] { return background.pause_wanted(); });
    background.run_phase("starting", [](ConcurrentPhase&) {});
  }
  void await_requested() override {}

  std::atomic<int>& step_;
};

class Timeline final : public EventSink {
 public:
  void on_pause(const PauseEvent& pause) override {
    add("pause", pause.start_seconds);
    times.push_back(pause.start_seconds + pause.seconds);
  }
  void on_phase_start(const ConcurrentPhase& phase) override { add(phase.name, phase.start_seconds); }
  void on_phase_end(const ConcurrentPhase& phase) override {
    add("end", phase.start_seconds + phase.seconds);
  }

  Outline outline;
  std::vector<double> times;

 private:
  void add(const char* entry, double seconds) {
    outline.emplace_back(entry);
    times.push_back(seconds);
  }
};

TEST(EventOrder, APhaseThatStartsOrEndsWhileAPauseWaitsComesBeforeIt) {
  std::atomic<int> step{0};
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>("dawdler", "",
                                  [&](HeapContext& heap) { return std::make_unique<Dawdler>(heap, step); });
  Timeline timeline;
  {
    Heap heap{registry, "-Xmx8m -XX:GCCollector=dawdler"};
    heap.subscribe(timeline);
    Mutator mutator{heap};
    step = 1;
    for (const int awaited : {2, 3}) {
      ASSERT_TRUE(eventually([&] { return step == awaited; }));
      mutator.collect(Collection::kYoung);
    }
  }
  EXPECT_THAT(timeline.outline, ElementsAre("ending", "end", "pause", "starting", "pause", "end"));
  constexpr double kRounding = 1e-12;
  for (std::size_t index = 1; index < timeline.times.size(); ++index)
    EXPECT_LE(timeline.times[index - 1], timeline.times[index] + kRounding) << index;
}

TEST(EventOrder, APhaseEndsBeforeThePauseThatEndsItsCycleThoughItsThreadSleepsOn) {
  for (const bool is_replaced : {false, true}) {
    StageGate<g1::Stage> gate;
    G1Heap heap{kExplicitCycles, {.between_steps = gate.between_steps()}};
    const Local long_to_mark{heap.mutator(), heap.new_list(5000)};
    const auto request_cycle = [&] { Mutator{heap.heap()}.collect(); };
    gate.close_at(g1::Stage::kMark);
    std::vector<std::jthread> requesters;
    requesters.emplace_back(request_cycle);
    heap.await([&] { return gate.is_holding(g1::Stage::kMark); });

    if (is_replaced) {
      requesters.emplace_back(request_cycle);
      heap.await([&] { return heap.journal().count("young") == 2; });
    } else {
      EXPECT_THROW(heap.new_blob(64_MiB - 1_KiB), OutOfMemory);
    }
    Outline outline = heap.journal().outline();
    gate.open();
    {
      const BlockingRegion waiting{heap.mutator()};
      requesters.clear();
    }

    outline.resize(4);
    EXPECT_THAT(outline, ElementsAre("young", "root-region-scan", "mark abandoned", "young"));
    EXPECT_EQ(heap.journal().count("mark abandoned"), 1);
    EXPECT_GT(heap.journal().phases().at(1).cpu_seconds, 0);
  }
}

}  // namespace
}  // namespace gclab::test
