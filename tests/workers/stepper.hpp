// A collector that runs a test's own phases.
#pragma once

#include <gclab/plugin.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {

/// Each of its collections runs `steps`.
class Stepper final : public Collector {
 public:
  using Steps = std::function<void(Workers&, CollectionScope&)>;

  Stepper(HeapContext& heap, Steps steps) : workers_{heap}, steps_{std::move(steps)} {}

  HeapUsage usage() const override { return {{{SpaceRole::kEden}}}; }
  Span allocate(const Allocation& /*request*/) override { return {}; }
  Span collect(Pause& pause, const Allocation& /*pending*/) override {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    steps_(workers_, collection);
    return {};
  }

 private:
  Workers workers_;
  Steps steps_;
};

inline Registry with_stepper(const Stepper::Steps& steps) {
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>("stepper", "",
                                  [=](HeapContext& heap) { return std::make_unique<Stepper>(heap, steps); });
  return registry;
}

inline const std::string kStepper =
    "-XX:GCCollector=stepper -Xmx8m -XX:ParallelGCThreads=8 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

}  // namespace gclab::test
