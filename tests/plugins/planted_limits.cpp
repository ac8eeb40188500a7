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
  static constexpr std::size_t kWordsPerTask = 2048;

  void reclaim(CollectionScope& collection) override {
    evacuate(collection, workers_, {.condemned = from_->range(), .survivors = *to_});
    workers_.begin(collection);
    take_census();
    workers_.end(collection);
    std::swap(from_, to_);
    to_->reset(Span::of(to_->bottom(), half_));
    from_->set_end(std::max(from_->top(), from_->bottom() + Evacuation::sure_to_fit(half_)));
  }

  /// Counts the words that are not zero.
  void take_census() {
    const Phase phase{"planted census", Planted == Limit::kSerialSection ? Staff::kOne : Staff::kAll};
    const std::size_t batch = Planted == Limit::kSharedCounter ? 8 : kWordsPerTask;
    const std::size_t tasks = (to_->top() - to_->bottom()) / Bytes{8 * kWordsPerTask};
    workers_.for_each(phase, tasks, [&](Worker& /*worker*/, std::size_t task) {
      const auto* const words = to_->bottom().template as<const std::uint64_t>() + task * kWordsPerTask;
      for (std::size_t first = 0; first < kWordsPerTask; first += batch) {
        std::size_t found = 0;
        for (std::size_t word = first; word < first + batch; ++word) found += words[word] != 0 ? 1 : 0;
        note_shared_write(&census_, "planted counter");
        census_.fetch_add(found, std::memory_order_relaxed);  // Relaxed: it only counts.
      }
    });
  }

  Workers workers_;
  Bytes half_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
  std::atomic<std::size_t> census_{0};
};

class EmptyHanded final : public StealPolicy {
 public:
  explicit EmptyHanded(const StealSetup& setup) : thief_{setup.thief} {}

  unsigned choose(const Victims& /*victims*/, unsigned /*attempt*/) override { return thief_; }

 private:
  unsigned thief_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<Surveyed<Limit::kNone>>("healthy",
                                       "Shares out its census, and adds to the count once in a task");
  registry.add<Surveyed<Limit::kSerialSection>>("one-thread", "One worker takes the whole census");
  registry.add<Surveyed<Limit::kSharedCounter>>("one-counter", "Adds to the count after every few words");
  registry.add<EmptyHanded>("empty-handed", "Robs only those who have nothing");
}
