// A semispace collector that declares one of everything that events can name, and some that misdeclare.
#include <atomic>
#include <chrono>
#include <thread>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

constexpr CollectionKind kFlip{"half_flip"};
constexpr CollectionKind kNurseryFlip{.name = "nursery_flip", .is_young = true};
constexpr Cause kHalfFull{"Half Full"};
constexpr SpaceRole kHalf{"half"};
constexpr SpaceRole kSpare{"spare", CountsAs::kCopyReserve};

/// Stalls its mutator at every fourth request, until the collector has tidied up. So even a short run on a
/// busy machine has a concurrent phase.
class Paced final : public MutatorPart {
 public:
  Paced(Counter& requests, Counter& stalls, const std::atomic<bool>& untidy)
      : requests_{requests}, stalls_{stalls}, untidy_{untidy} {}

  Span allocate(Collector& collector, const Allocation& request) override {
    requests_.add();
    if (++own_requests_ % 4 == 0) {
      stalls_.add();
      stall("pacing", [this] {
        do std::this_thread::sleep_for(std::chrono::microseconds{200});
        while (untidy_);
      });
    }
    return collector.allocate(request);
  }

 private:
  Counter& requests_;
  Counter& stalls_;
  const std::atomic<bool>& untidy_;
  unsigned own_requests_ = 0;
};

class Declaring final : public Collector, private ConcurrentWork {
 public:
  explicit Declaring(HeapContext& heap) : heap_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, Evacuation::sure_to_fit(half_)));
    to_->reset(Span::of(all.start + half_, half_));
    heap.metrics.counter("wall_seconds", "=<b>units</b>").add(7);  // Also the name of a column.
  }

  std::unique_ptr<MutatorPart> attach() override {
    return std::make_unique<Paced>(requests_, stalls_, untidy_);
  }
  Span allocate(const Allocation& request) override { return from_->claim(request.size, request.tlab_size); }
  HeapUsage usage() const override { return {{from_->usage(kHalf), to_->usage(kSpare)}}; }
  ConcurrentWork* concurrent_work() override { return this; }

  Span collect(Pause& pause, const Allocation& pending) override {
    const bool is_full = pause.wanted() == CollectionKind::kFull;
    const CollectionKind own_kind = ++pauses_ % 2 == 0 ? kNurseryFlip : kFlip;
    {
      CollectionScope collection{pause, is_full ? CollectionKind::kFull : own_kind,
                                 is_full ? pause.cause() : kHalfFull};
      collection.time_step("copy half", [&] { flip(collection); });
    }
    return pending.size == 0_B ? Span{} : allocate(pending);
  }

 private:
  void flip(CollectionScope& collection) {
    const Timer::Scope timed{copying_};
    evacuate(collection, workers_, {.condemned = from_->range(), .survivors = *to_});
    std::swap(from_, to_);
    to_->reset(Span::of(to_->bottom(), half_));
    from_->set_end(std::max(from_->top(), from_->bottom() + Evacuation::sure_to_fit(half_)));
    kept_.add(from_->used().count);
    untidy_ = true;
  }

  void run(Background& background) override {
    while (!background.ending().stop_requested()) {
      if (untidy_) background.run_phase("tidy-up", [](ConcurrentPhase&) {});
      untidy_ = false;
      background.stand_aside([] { std::this_thread::sleep_for(std::chrono::milliseconds{1}); });
    }
  }
  void await_requested() override {}

  HeapContext& heap_;
  Workers workers_{heap_};
  Bytes half_ = heap_.sizes.heap.maximum / 2;
  Counter& requests_ = heap_.metrics.counter("requests");
  Counter& stalls_ = heap_.metrics.counter("paced");
  Counter& kept_ = heap_.metrics.counter("kept", "bytes");
  Timer& copying_ = heap_.metrics.timer("copying");
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
  unsigned pauses_ = 0;
  std::atomic<bool> untidy_ = false;
};

void add_misdeclaring(Registry& registry, const char* collector, const char* name, const char* unit) {
  registry.add_factory<Collector>(collector, "Declares a metric wrongly", [name, unit](HeapContext& heap) {
    heap.metrics.counter(name, unit);
    return std::make_unique<Declaring>(heap);
  });
}

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<Declaring>("declaring", "Has kinds, causes, spaces, steps, phases and metrics of its own");
  add_misdeclaring(registry, "repeated-metric", "copying", "count");
  add_misdeclaring(registry, "misnamed-metric", "Slow paths", "count");
  add_misdeclaring(registry, "unitless-metric", "slow_paths", "");
}
