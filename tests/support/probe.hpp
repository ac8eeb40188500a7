// A collector that a test steers: it never reuses memory, traces with any fates, and records its hooks'
// calls.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include <gclab/plugin.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {

struct Store {
  Ref object;
  Address slot;
  Ref old_value;
  Ref new_value;

  friend bool operator==(const Store&, const Store&) = default;
};

class Probe final : public Collector, public ConcurrentWork {
 public:
  struct Part final : MutatorPart {
    explicit Part(Probe& collector) : probe{collector} {}

    Span allocate(Collector& collector, const Allocation& request) override {
      if (probe.wait && !stall("pacing", std::exchange(probe.wait, {}))) ++probe.refused_stalls;
      return collector.allocate(request);
    }
    void before_store(Ref object, Address slot, Ref old_value, Ref new_value) override {
      stores.push_back({object, slot, old_value, new_value});
    }
    Ref after_load(Address /*slot*/, Ref /*value*/) override { return probe.substitute; }
    Ref after_weak_load(Ref /*reference*/, Ref value) override {
      return probe.hides_referents ? Ref{} : value;
    }
    void flush() override {
      const std::scoped_lock lock{probe.mutex};
      probe.stores.insert(probe.stores.end(), stores.begin(), stores.end());
      stores.clear();
    }

    Probe& probe;
    std::vector<Store> stores;
  };

  /// The heap must be made with "-XX:GCCollector=probe", and then `made` is its collector.
  static Registry registry(Probe*& made, CollectorTraits traits = {.walkable = false}) {
    Registry registry = builtin_collectors();
    const auto make = [&made](HeapContext& heap) {
      auto probe = std::make_unique<Probe>(heap);
      made = probe.get();
      return probe;
    };
    registry.add_factory<Collector>("probe", "For tests", make, std::move(traits));
    return registry;
  }

  explicit Probe(HeapContext& heap)
      : marks{heap.memory},
        bits{heap.memory},
        space{heap.memory.commit_initial(heap.memory.reserved())},
        workers_{heap} {}

  Barrier barrier() const override { return next_barrier; }
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<Part>(*this); }
  HeapUsage usage() const override {
    ++usages;
    return {{space.usage(SpaceRole::kEden)}};
  }
  bool holds(Ref object) const override { return object != disowned; }
  ConcurrentWork* concurrent_work() override { return this; }

  Span allocate(const Allocation& request) override {
    if (!request.is_tlab()) ++objects_outside_tlabs;
    return space.claim(request.size, request.tlab_size);
  }

  Span collect(Pause& pause, const Allocation& /*pending*/) override {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    const Span used = space.used_span();
    marks.fill(used, 0);
    traced = trace(collection, workers_, Policy{{}, *this, used}, {.condemned = {used}});
    return {};
  }

  /// Runs `work` on the background thread. Once.
  std::future<void> in_background(std::function<void(Background&)> work) {
    job_ = std::packaged_task<void(Background&)>{std::move(work)};
    std::future<void> done = job_.get_future();
    requests_.request();
    return done;
  }

  // A test sets these while no collection runs.
  std::function<Fate(Ref)> fate_of = [](Ref) { return Fate::kMark; };
  bool has_room_for_copies = true;
  Barrier next_barrier;
  Ref substitute;
  bool hides_referents = false;
  Ref disowned;
  std::function<void()> wait;

  std::mutex mutex;
  std::vector<Store> stores;  ///< Flushed.
  std::atomic<unsigned> objects_outside_tlabs{0};
  std::atomic<unsigned> refused_stalls{0};
  std::atomic<unsigned> pinned{0};
  mutable std::atomic<unsigned> usages{0};
  std::map<Address, Ref> noted_slots;
  Evacuated traced;
  SideBits<1, 8> marks;
  SideBits<2, 4> bits;
  Space space;

 private:
  struct Policy : TracePolicy {
    Fate fate_of(Ref object) const {
      return used.contains(object.address()) ? probe.fate_of(object) : Fate::kSkip;
    }
    Plabs plabs(unsigned /*worker*/) const {
      return probe.has_room_for_copies ? Plabs{{probe.space, 4_KiB}} : Plabs{};
    }
    void note_pinned(Ref /*object*/, Header /*header*/) const { ++probe.pinned; }
    void note_slot(Address slot, Ref target) const {
      const std::scoped_lock lock{probe.mutex};
      probe.noted_slots[slot] = target;
    }
    bool try_mark(Ref object, Header /*header*/) const { return probe.marks.replace(object.address(), 0, 1); }
    bool is_marked(Ref object) const { return probe.marks.get(object.address()) == 1; }

    Probe& probe;
    Span used;
  };

  void run(Background& background) override {
    while (!requests_.pending() && !background.ending().stop_requested())
      background.stand_aside([&] { requests_.sleep(background.ending(), std::chrono::hours{1}); });
    if (requests_.pending()) job_(background);
  }
  void await_requested() override {}

  Workers workers_;
  CycleRequests requests_;
  std::packaged_task<void(Background&)> job_;
};

class ProbeTest : public testing::Test {
 protected:
  explicit ProbeTest(const std::string& flags = "", CollectorTraits traits = {.walkable = false})
      : heap_{"-XX:GCCollector=probe -Xmx32m -XX:ParallelGCThreads=3 " + flags,
              Probe::registry(probe_, std::move(traits))} {}

  /// Mutators take it up in a pause.
  void install(const Barrier& barrier) {
    probe_->next_barrier = barrier;
    heap_.collect_full();
  }

  Probe* probe_ = nullptr;
  TestHeap heap_;
  Mutator& mutator_ = heap_.mutator();
};

class ProbeDeathTest : public ProbeTest {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

}  // namespace gclab::test
