// One part of each kind that the examples leave out. Each has an effect that a result shows.
#include <cstdio>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

struct PartFlags : FlagGroup {
  PartFlags() : FlagGroup{"Every part"} {}

  Flag<unsigned> threshold{this, "EagerThreshold", 1, between(0, 15), "The age at which Eager tenures"};
};

class Eager final : public Young {
 public:
  explicit Eager(Generations& generations)
      : generations_{generations}, threshold_{*generations.heap().flags.get<PartFlags>().threshold} {}

  bool collect(CollectionScope& collection) override {
    collection.event().tenuring_threshold = threshold_;
    return !generations_.scavenge(collection, {.tenuring_threshold = threshold_}).failed;
  }

 private:
  Generations& generations_;
  unsigned threshold_;
};

class Thorough final : public Old {
 public:
  explicit Thorough(Generations& generations) : generations_{generations} {}

  void collect(CollectionScope& collection, DeadWood /*dead_wood*/) override {
    generations_.compact(collection, Staff::kAll, Overflow::kNextSpace, [](const Liveness&) { return 0U; });
  }

 private:
  Generations& generations_;
};

/// Leaves all the work to the last worker.
class LastWorker final : public Executor {
  void run(const Job& job) override { job.finish(job.workers - 1); }
};

class Drowsy final : public TerminationPolicy {
  bool keeps_spinning(unsigned /*worker*/, unsigned /*round*/) override {
    std::call_once(asked_, [] { std::fputs("drowsy was asked\n", stderr); });
    return false;
  }

  std::once_flag asked_;
};

class LastCpu final : public PinPolicy {
  std::vector<unsigned> order(const Topology& topology) const override {
    return {topology.cpus().back().number};
  }
};

/// Keeps a list of the numbers 1 to 1,000, among garbage. The digest is their sum.
class Counting final : public Workload {
 public:
  explicit Counting(const WorkloadSetup& setup)
      : cell_{setup.heap.define_record<std::uint64_t>(1, 1)}, list_{setup.heap} {}

  void run(Mutator& mutator) override {
    for (std::uint64_t number = 1; number <= 1000; ++number) {
      mutator.allocate_array<char>(20'000);
      const Ref cell = mutator.allocate(cell_);
      Mutator::data(cell, cell_) = number;
      mutator.store(cell, 0, list_);
      list_.set(cell);
    }
  }

  std::uint64_t digest(Mutator& mutator) override {
    std::uint64_t sum = 0;
    for (Ref cell = list_.get(); cell; cell = mutator.load(cell, 0)) sum += Mutator::data(cell, cell_);
    return sum;
  }

 private:
  Record<std::uint64_t> cell_;
  Global list_;
};

/// Breaks the rule that a digest depends on no collector, as a faulty collector would.
class Fickle final : public Workload {
  void run(Mutator& /*mutator*/) override {}
  std::uint64_t digest(Mutator& mutator) override { return mutator.heap().sizes().parallel_gc_threads; }
};

/// Serves 50 requests. It ends with one root of each kind but a Local, and a weak reference to garbage:
///
///   Global -> pair -> weak reference (cleared)     RootSource -> pair, and an array     queue -> an array
///                  -> weak reference -> pair
class Serving final : public Workload {
 public:
  explicit Serving(const WorkloadSetup& setup)
      : log_{setup.requests},
        pair_{setup.heap},
        queue_{setup.heap},
        source_{setup.heap, [this](RootSource::Visitor visit) { visit(stack_); }} {
    log_.reserve(kRequests);
  }

  void run(Mutator& mutator) override {
    for (int request = 0; request < kRequests; ++request) {
      log_.begin();
      pair_.set(mutator.allocate_references(2));
      log_.end();
    }
    mutator.store(pair_, 0, make_weak_reference(mutator, mutator.allocate_array<char>(1)));
    mutator.store(pair_, 1, make_weak_reference(mutator, pair_));
    stack_[0] = pair_.get();
    stack_[1] = mutator.allocate_array<char>(1);
    queue_.finalize(mutator, mutator.allocate_array<char>(1));
  }

  std::uint64_t digest(Mutator& /*mutator*/) override { return 0; }

 private:
  static constexpr int kRequests = 50;

  RequestLog& log_;
  Global pair_;
  ReferenceQueue queue_;
  std::array<Ref, 3> stack_{};
  RootSource source_;
};

class Indexed final : public Workload {
 public:
  explicit Indexed(const WorkloadSetup& setup) : list_{setup.heap}, index_{setup.heap} {}

  void run(Mutator& mutator) override {
    constexpr std::size_t kLength = 100;
    index_.set(mutator.allocate_references(kLength));
    for (std::size_t slot = 0; slot < kLength; ++slot) {
      const Ref node = mutator.allocate_references(1);
      mutator.store(node, 0, list_);
      list_.set(node);
      mutator.store(index_, slot, make_weak_reference(mutator, list_));
    }
  }

  std::uint64_t digest(Mutator& /*mutator*/) override { return 0; }

 private:
  Global list_;
  Global index_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add_flags<PartFlags>();
  registry.add<Eager>("Eager", "Tenures at a fixed age");
  registry.add<Thorough>("Thorough", "All workers compact, and leave nothing dead");
  registry.add<LastWorker>("last-worker", "One worker does all");
  registry.add<Drowsy>("drowsy", "Never spins");
  registry.add<LastCpu>("last-cpu", "All on the last CPU");
  registry.add<Fickle>("fickle", "Its checksum is the number of workers");
  registry.add<Counting>("counting", "A short list among garbage",
                         {.heap_size = 16_MiB, .young_size = 4_MiB});
  registry.add<Serving>("serving", "A few requests, and every kind of root");
  registry.add<Indexed>("indexed", "A list with a weak reference to each node");
}
