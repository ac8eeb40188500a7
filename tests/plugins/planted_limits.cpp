// Limits to scaling that a report must name. Each collector copies between two halves of the heap, and then
// takes the same census of the copies; they differ only in how they share out that census.
#include <atomic>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

enum class Limit : std::uint8_t { kNone, kSerialSection, kSharedCounter };

template <Limit Planted>
class Surveyed final : public WholeHeapCollector {
 public:
  explicit Surveyed(HeapContext& heap) : workers_{heap}, half_{heap.sizes.heap.maximum / 2} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, Evacuation::sure_to_fit(half_)));
    to_->reset(Span::of(all.start + half_, half_));
  }

  Span allocate(const Allocation& request) override { return from_->claim(request.size, request.tlab_size); }

  HeapUsage usage() const override { return {{from_->usage(SpaceRole::kEden), to_->usage(SpaceRole::kTo)}}; }

 private:
  static constexpr Bytes kChunk = 16_KiB;
  static constexpr std::size_t kLinesPerChunk = 256;

  void reclaim(CollectionScope& collection) override {
    evacuate(collection, workers_, {.condemned = from_->range(), .survivors = *to_});
    workers_.begin(collection);
    take_census();
    workers_.end(collection);
    std::swap(from_, to_);
    to_->reset(Span::of(to_->bottom(), half_));
    from_->set_end(std::max(from_->top(), from_->bottom() + Evacuation::sure_to_fit(half_)));
  }

  void take_census() {
    const Phase phase{"planted census", Planted == Limit::kSerialSection ? Staff::kOne : Staff::kAll};
    const std::size_t step = Planted == Limit::kSharedCounter ? 1 : kLinesPerChunk;
    workers_.for_each(phase, (to_->top() - to_->bottom()) / kChunk, [&](Worker&, std::size_t /*chunk*/) {
      for (std::size_t line = 0; line < kLinesPerChunk; line += step) {
        note_shared_write(&lines_, "planted counter");
        lines_.fetch_add(step, std::memory_order_relaxed);  // Relaxed: it only counts.
      }
    });
  }

  Workers workers_;
  Bytes half_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
  std::atomic<std::size_t> lines_{0};
};

/// It must name a victim, so it can be made to steal if every other worker has something on offer.
class EmptyHanded final : public StealPolicy {
 public:
  explicit EmptyHanded(const StealSetup& setup) : thief_{setup.thief} {}

  unsigned choose(const Victims& victims, unsigned /*attempt*/) override {
    unsigned victim = thief_;
    for (unsigned step = 1; step < victims.count(); ++step) {
      victim = (thief_ + step) % victims.count();
      if (victims.offered(victim) == 0) break;
    }
    return victim;
  }

 private:
  unsigned thief_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<Surveyed<Limit::kNone>>("healthy", "Shares out its census, and counts by the chunk");
  registry.add<Surveyed<Limit::kSerialSection>>("one-thread", "One worker takes the whole census");
  registry.add<Surveyed<Limit::kSharedCounter>>("one-counter", "All workers count each line in one place");
  registry.add<EmptyHanded>("empty-handed", "Robs only those who have nothing");
}
