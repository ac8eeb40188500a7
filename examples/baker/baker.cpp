// Baker's incremental copying (CACM, 1978), with a load barrier of its own. A cycle has three steps:
//
//   1. flip (pause)    Swaps the halves, and copies what the roots refer to.
//   2. Mutators copy each from-space object that they load, and scan some copies whenever they take memory.
//   3. finish (pause)  Scans the rest, and processes references. From-space is then free.
//
// Invariant: a mutator holds only to-space objects. So nobody writes to from-space, and a store needs no
// barrier. One lock guards all copying, which keeps this short and makes it slow with many mutators.
#include <cstring>
#include <mutex>
#include <vector>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

constexpr CollectionKind kFlip{"flip"};
constexpr CollectionKind kFinish{"finish"};

class Baker final : public Collector, private Tracer {
 public:
  explicit Baker(HeapContext& heap)
      : format_{heap.memory.format()},
        slow_paths_{heap.metrics.counter("barrier_slow_paths")},
        workers_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, all.size() / 2));
    to_->reset({from_->end(), all.end});
    flip_at_ = to_->capacity() / 2;
  }

  /// Between cycles from-space is empty, and so loads cost nothing.
  Barrier barrier() const override { return {.loads = {from_->used_span()}}; }
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<LoadBarrier>(*this); }

  HeapUsage usage() const override {
    return {{to_->usage(SpaceRole::kEden), from_->usage(SpaceRole::kFrom)}};
  }
  bool holds(Ref object) const override {
    return is_in_from_space(object) || to_->used_span().contains(object.address());
  }

  Span allocate(const Allocation& request) override {
    const std::scoped_lock lock{mutex_};
    const Bytes size = std::max(request.size, std::min(request.tlab_size, room()));
    // At this rate the scan ends before the room does.
    if (in_cycle_) scan(size * (uncopied_ / std::max(room(), size) + 1));
    const bool pause_is_due = in_cycle_ ? grey_.empty() : to_->used() + size > flip_at_;
    return pause_is_due && !request.collection_deferred ? Span{} : claim(size);
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    if (pause.wanted() != CollectionKind::kFull) {
      const CollectionScope collection{pause, in_cycle_ ? kFinish : kFlip, pause.cause()};
      in_cycle_ ? finish(pause) : flip(pause);
    }
    if (pause.wanted() == CollectionKind::kFull || room() < pending.size) collect_at_once(pause);
    if (room() < pending.size) {
      pause.clear_soft_references();
      collect_at_once(pause);
    }
    return claim(pending.size);
  }

 private:
  struct LoadBarrier final : MutatorPart {
    explicit LoadBarrier(Baker& collector) : baker{collector} {}

    Ref after_load(Address slot, Ref value) override {
      baker.slow_paths_.add();
      const std::scoped_lock lock{baker.mutex_};
      return baker.heal(slot, value);
    }

    Baker& baker;
  };

  // The rest runs under the lock, or in a pause.

  bool is_in_from_space(Ref object) const { return from_->used_span().contains(object.address()); }
  /// All that is left in from-space may yet be copied.
  Bytes room() const { return to_->free() - uncopied_; }
  Span claim(Bytes size) { return size <= room() ? to_->claim(size) : Span{}; }

  Ref forward(Ref object) {
    if (!is_in_from_space(object)) return object;
    const Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee();
    const Ref copy = Ref::at(to_->claim(header.size()).start);
    std::memcpy(copy.address().as<void>(), object.address().as<void>(), header.size().count);
    publish_header(object, Header::forwarding_to(copy));  // Whoever follows it finds the copy whole.
    uncopied_ -= header.size();
    if (header.is_watched()) processor_->note_reached(workers_[0], object);
    (header.is_reference_object() ? references_ : grey_).push_back(copy);
    return copy;
  }

  /// If a mutator has stored there meanwhile, its value stays.
  Ref heal(Address slot, Ref value) {
    const Ref copy = forward(value);
    if (copy != value) format_.replace(slot, value, copy);
    return copy;
  }

  void scan(Bytes wanted) {
    for (Bytes scanned; scanned < wanted && !grey_.empty();) {
      const Ref object = grey_.back();
      grey_.pop_back();
      const Header header = header_of(object);
      for (std::size_t index = 0; index < header.references(format_.slot_size()); ++index)
        heal(format_.slot_of(object, index), format_.read(object, index));
      scanned += header.size();
    }
  }

  void flip(Pause& pause) {
    std::swap(from_, to_);
    uncopied_ = from_->used();
    in_cycle_ = true;
    pause.roots().visit_all([this](Ref& root) { root = forward(root); });
  }

  void finish(Pause& pause) {
    processor_.emplace(pause, workers_, Staff::kOne, from_->range());
    drain(workers_[0]);
    processor_->process(*this);
    processor_.reset();
    pause.update_weak_tables(from_->range(), [this](Ref object) { return survivor(object); });
    from_->clear();
    uncopied_ = 0_B;
    in_cycle_ = false;
    flip_at_ = to_->used() + to_->free() / 2;
  }

  /// A cycle that is under way keeps what has died since its flip, so a whole one follows it.
  void collect_at_once(Pause& pause) {
    const CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    if (in_cycle_) finish(pause);
    flip(pause);
    finish(pause);
  }

  // For the ReferenceProcessor.

  Ref survivor(Ref object) const override {
    return header_of(object).is_forwarded() ? header_of(object).forwardee() : Ref{};
  }
  Ref keep_alive(Worker& /*worker*/, Ref object) override { return forward(object); }
  void drain(Worker& worker) override {
    while (!grey_.empty() || !references_.empty()) {
      scan(to_->capacity());
      for (const Ref reference : std::exchange(references_, {})) {
        if (!processor_->discover(worker, reference)) grey_.push_back(reference);
      }
    }
  }

  const ReferenceFormat& format_;
  Counter& slow_paths_;
  Workers workers_;
  std::mutex mutex_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
  bool in_cycle_ = false;
  Bytes flip_at_;
  Bytes uncopied_;
  std::vector<Ref> grey_;        ///< Copies whose slots may still lead to from-space.
  std::vector<Ref> references_;  ///< Reference objects among the copies. They wait for the last pause.
  std::optional<ReferenceProcessor> processor_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<Baker>("baker", "Copies a little at each allocation, behind a load barrier",
                      {.moves = Moves::kConcurrently,
                       .walkable = false,
                       .ignores = {"ParallelGCThreads", "Workers", "Kernels"}});
}
