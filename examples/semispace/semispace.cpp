// A parallel copying collector. Mutators fill one half of the heap, and a collection copies what is live into
// the other.
#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

class Semispace final : public WholeHeapCollector {
 public:
  explicit Semispace(HeapContext& heap) : workers_{heap}, half_{heap.sizes.heap.maximum / 2} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, Evacuation::sure_to_fit(half_)));
    to_->reset(Span::of(all.start + half_, half_));
  }

  Span allocate(const Allocation& request) override { return from_->claim(request.size, request.tlab_size); }

  HeapUsage usage() const override { return {{from_->usage(SpaceRole::kEden), to_->usage(SpaceRole::kTo)}}; }

 private:
  void reclaim(CollectionScope& collection) override {
    evacuate(collection, workers_, {.condemned = from_->range(), .survivors = *to_});
    std::swap(from_, to_);
    to_->reset(Span::of(to_->bottom(), half_));
    // Workers leave gaps as they copy, so mutators get a little less than the whole half.
    from_->set_end(std::max(from_->top(), from_->bottom() + Evacuation::sure_to_fit(half_)));
  }

  Workers workers_;
  Bytes half_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
};

}  // namespace

GCLAB_PLUGIN(registry) { registry.add<Semispace>("semispace", "Copies between two halves of the heap"); }
