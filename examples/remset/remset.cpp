// A generational copying collector with a store barrier of its own, which remembers slots.
//
//   | old ->                 | nursery ->             |      A full collection swaps the two halves.
//
// A young collection promotes all that survives. A full one follows a young one, so its to-space is empty.
//
// Invariant: an old slot that refers to the nursery has its bit set, and is in the remembered set or in one
// mutator's buffer, once.
#include <mutex>
#include <vector>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

class RememberedSet {
 public:
  explicit RememberedSet(HeapMemory& memory) : bits_{memory} {}

  /// Passes a store only if it may be the first from its slot into the nursery.
  StoreFilter filter(Span old, Span nursery) const {
    return {.holders = bits_.filter(old, /*unless=*/1), .by_slot = true, .values = nursery};
  }
  bool try_claim(Address slot) const { return bits_.replace(slot, 0, 1); }
  void add(const std::vector<Address>& slots) {
    const std::scoped_lock lock{mutex_};
    slots_.insert(slots_.end(), slots.begin(), slots.end());
  }

  // In a pause.

  bool contains(Address slot) const { return bits_.get(slot) == 1; }
  std::vector<Address> take() {
    for (const Address slot : slots_) bits_.set(slot, 0);
    return std::exchange(slots_, {});
  }

 private:
  SideBits<1, 4> bits_;  ///< The narrowest slot has 4 bytes.
  std::mutex mutex_;
  std::vector<Address> slots_;
};

/// One for each mutator, so the slow path takes no lock.
class StoreBuffer final : public MutatorPart {
 public:
  StoreBuffer(RememberedSet& remembered, Counter& slow_paths)
      : remembered_{remembered}, slow_paths_{slow_paths} {}

  void before_store(Ref /*object*/, Address slot, Ref /*old_value*/, Ref /*new_value*/) override {
    slow_paths_.add();
    if (remembered_.try_claim(slot)) slots_.push_back(slot);
  }
  void flush() override {
    remembered_.add(slots_);
    slots_.clear();
  }

 private:
  RememberedSet& remembered_;
  Counter& slow_paths_;
  std::vector<Address> slots_;
};

struct CopyOut : TracePolicy {
  Fate fate_of(Ref object) const { return from.contains(object.address()) ? Fate::kCopy : Fate::kSkip; }
  Plabs plabs(unsigned /*worker*/) const { return {.survivors = {to, plab_size}}; }

  Span from;
  Space& to;
  Bytes plab_size;
};

class Remset final : public Collector {
 public:
  explicit Remset(HeapContext& heap)
      : remembered_{heap.memory}, slow_paths_{heap.metrics.counter("barrier_slow_paths")}, workers_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    old_->reset(Span::of(all.start, all.size() / 2));
    nursery_->reset({old_->end(), all.end});
    open_nursery(0_B);
  }

  Barrier barrier() const override {
    return {.stores = remembered_.filter(old_->range(), Span::of(nursery_->bottom(), half()))};
  }
  std::unique_ptr<MutatorPart> attach() override {
    return std::make_unique<StoreBuffer>(remembered_, slow_paths_);
  }

  HeapUsage usage() const override {
    return {{nursery_->usage(SpaceRole::kEden), old_->usage(SpaceRole::kOld)}};
  }
  bool accounts_for(Address slot, Ref target) const override {
    return !old_->range().contains(slot) || old_->range().contains(target.address()) ||
           remembered_.contains(slot);
  }

  Span allocate(const Allocation& request) override {
    if (request.collection_deferred) nursery_->set_end(nursery_->bottom() + room());
    return nursery_->claim(request.size, request.tlab_size);
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    collect_young(pause);
    if (pause.wanted() == CollectionKind::kFull || room() < std::max(pending.size, usual_nursery() / 4))
      collect_full(pause);
    if (room() < pending.size) {
      pause.clear_soft_references();
      collect_full(pause);
    }
    open_nursery(pending.size);
    return nursery_->claim(pending.size);
  }

 private:
  Bytes half() const { return old_->capacity(); }
  Bytes usual_nursery() const { return half() / 2; }
  /// The largest nursery that is sure to fit in the old generation, and then with it in the other half.
  Bytes room() const {
    const Bytes limit = Evacuation::sure_to_fit(half());
    return Evacuation::sure_to_fit(limit - std::min(old_->used(), limit));
  }
  void open_nursery(Bytes least) {
    nursery_->reset(Span::of(nursery_->bottom(), std::min(std::max(usual_nursery(), least), room())));
  }

  void collect_young(Pause& pause) {
    CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
    copy(collection, *nursery_, *old_, remembered_.take());
  }

  void collect_full(Pause& pause) {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    nursery_->reset(Span::of(nursery_->bottom(), half()));
    copy(collection, *old_, *nursery_, {});
    std::swap(old_, nursery_);
  }

  void copy(CollectionScope& collection, Space& from, Space& to, const std::vector<Address>& slots) {
    // With PLABs this small, sure_to_fit() holds.
    const Bytes plab_size = align_down(std::min(32_KiB, from.used() / 64 / workers_.size()), 256_B);
    const Evacuated result = trace(collection, workers_, CopyOut{{}, from.used_span(), to, plab_size},
                                   {.condemned = {from.used_span()}, .slots = slots});
    GCLAB_CHECK(!result.failed, "the copy reserve ran out");
    from.clear();
  }

  RememberedSet remembered_;
  Counter& slow_paths_;
  Workers workers_;
  std::array<Space, 2> spaces_;
  Space* old_ = &spaces_.front();
  Space* nursery_ = &spaces_.back();
};

}  // namespace

GCLAB_PLUGIN(registry) { registry.add<Remset>("remset", "Two generations, with a remembered set of slots"); }
