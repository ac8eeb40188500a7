// Collectors that `gclab check` must fail. Most are one fault in a collector that is sound without it:
//
//   copier   has a trace of its own, and so shows that the public headers are enough for one
//   lines    moves nothing, allocates in holes, and has a store barrier
//   drifter  copies on a thread of its own and in a load barrier
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

enum class Bug {
  kNone,
  // Of the copier.
  kLostRoot,
  kDoubleCopy,
  kUnclearedWeak,
  kDroppedHash,
  kCrash,
  kHang,
  // Of the lines.
  kSharedLine,
  kUnflushedLog,
  kShortStoreFilter,
  // Of the drifter.
  kShortLoadFilter,
  kPlainHealing,
  kStaleLoad,
};

/// One collection, on one worker. A task is a copy whose slots are still to be followed.
class Copying final : public Tracer {
 public:
  Copying(Pause& pause, Workers& workers, Span from, Space& to, Bug bug)
      : pause_{pause}, workers_{workers}, from_{from}, to_{to}, bug_{bug} {}

  void run() {
    const RootSet roots = pause_.roots();
    const auto scan = [&](Worker& worker, std::size_t task) {
      roots.visit(task, [&](Ref& root) {
        if (!strikes(Bug::kLostRoot, 7)) root = keep_alive(worker, root);
      });
    };
    workers_.trace({"copy", Staff::kOne}, roots.task_count(), scan,
                   [this](Worker& worker) { drain(worker); });
    references_.process(*this);
    pause_.update_weak_tables(from_, [this](Ref object) { return survivor(object); });
  }

  Ref survivor(Ref object) const override {
    return header_of(object).is_forwarded() ? header_of(object).forwardee() : Ref{};
  }

  Ref keep_alive(Worker& worker, Ref object) override {
    const Ref earlier = survivor(object);
    if (earlier && !strikes(Bug::kDoubleCopy, 20)) return earlier;
    const Header header = header_of(earlier ? earlier : object);
    const Ref copy = Ref::at(to_.claim(header.size()).start);
    std::memcpy(payload_of(copy).as<void>(), payload_of(object).as<void>(), (header.size() - kWord).count);
    set_header(copy, header.has_hash() && strikes(Bug::kDroppedHash, 3) ? header.without_hash() : header);
    set_header(object, Header::forwarding_to(copy));

    if (header.is_watched()) references_.note_reached(worker, object);
    const bool is_strong = !header.is_reference_object() ||
                           (header.kind() == Kind::kWeak && strikes(Bug::kUnclearedWeak, 1)) ||
                           !references_.discover(worker, copy);
    if (is_strong) worker.push(copy.address().bits);
    return copy;
  }

  void drain(Worker& worker) override {
    const ReferenceFormat& format = pause_.heap().memory.format();
    worker.drain([&](Task task) {
      const Ref object = Ref::at({task});
      for (std::size_t slot = 0; slot < header_of(object).references(format.slot_size()); ++slot) {
        if (const Ref target = format.read(object, slot))
          format.write(object, slot, keep_alive(worker, target));
      }
    });
  }

 private:
  /// Once in a collection, at the given chance.
  bool strikes(Bug bug, unsigned chance) { return bug == bug_ && ++chances_ == chance; }

  Pause& pause_;
  Workers& workers_;
  Span from_;
  Space& to_;
  Bug bug_;
  unsigned chances_ = 0;
  ReferenceProcessor references_{pause_, workers_, Staff::kOne, from_};
};

class Copier final : public WholeHeapCollector {
 public:
  Copier(HeapContext& heap, Bug bug) : bug_{bug}, workers_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, all.size() / 2));
    to_->reset({from_->end(), all.end});
  }

  Span allocate(const Allocation& request) override { return from_->claim(request.size, request.tlab_size); }
  HeapUsage usage() const override { return {{from_->usage(SpaceRole::kEden), to_->usage(SpaceRole::kTo)}}; }

 private:
  void reclaim(CollectionScope& collection) override {
    if (bug_ == Bug::kCrash) std::raise(SIGSEGV);
    if (bug_ == Bug::kHang) std::this_thread::sleep_for(std::chrono::hours{1});
    Copying{collection.pause(), workers_, from_->range(), *to_, bug_}.run();
    from_->clear();
    std::swap(from_, to_);
  }

  Bug bug_;
  Workers workers_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
};

/// Marks objects and the lines that they lie on. Marks stay until a full collection, so a young one traces
/// only from the roots and from the slots of marked objects that were stored to.
class Lines final : public Collector {
 public:
  Lines(HeapContext& heap, Bug bug)
      : bug_{bug},
        all_{heap.memory.commit_initial(heap.memory.reserved())},
        marking_{{},
                 bug,
                 SideBits<1, 8>{heap.memory},
                 SideBits<1, kLine.count>{heap.memory},
                 SideBits<1, 4>{heap.memory}},
        workers_{heap} {
    add_hole(all_);
  }

  Barrier barrier() const override {
    return {.stores = {marking_.unlogged.filter(all_, /*unless=*/0), /*by_slot=*/true}};
  }
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<Log>(*this); }
  HeapUsage usage() const override { return {{{SpaceRole::kOld, all_, all_.end, all_}}}; }

  Span allocate(const Allocation& request) override {
    const std::scoped_lock lock{mutex_};
    const Bytes wanted = std::max(request.size, request.tlab_size);
    if (holes_.empty() || holes_.rbegin()->first < request.size) return {};
    const Span hole = holes_.extract(holes_.lower_bound(std::min(wanted, holes_.rbegin()->first))).mapped();
    const Span taken = Span::of(hole.start, std::min(wanted, hole.size()));
    add_hole({taken.end, hole.end});
    return taken;
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    const auto serve_after = [&](CollectionKind kind) {
      mark_and_sweep(pause, kind);
      return pending.size == 0_B ? Span{} : allocate(pending);
    };
    Span memory = serve_after(pause.wanted());
    if (memory.empty() && pending.size != 0_B) {
      pause.clear_soft_references();
      memory = serve_after(CollectionKind::kFull);
    }
    return memory;
  }

 private:
  static constexpr Bytes kLine = 64_B;

  struct Marking : TracePolicy {
    static Fate fate_of(Ref /*object*/) { return Fate::kMark; }
    bool is_marked(Ref object) const { return marks.get(object.address()) == 1; }
    bool try_mark(Ref object, Header header) const {
      const Address start = object.address();
      if (!marks.replace(start, 0, 1)) return false;
      const Address end = start + (bug == Bug::kSharedLine ? kWord : header.size());
      for (Address line = align_down(start, kLine); line < end; line += kLine) lines.set(line, 1);
      unlogged.fill(
          Span::of(start, bug == Bug::kShortStoreFilter ? std::min(header.size(), 4_KiB) : header.size()), 1);
      return true;
    }

    Bug bug;
    SideBits<1, 8> marks;
    SideBits<1, kLine.count> lines;
    SideBits<1, 4> unlogged;  ///< The slots of marked objects, until they are stored to.
  };

  struct Log final : MutatorPart {
    explicit Log(Lines& collector) : owner{collector} {}

    void before_store(Ref /*object*/, Address slot, Ref /*old_value*/, Ref /*new_value*/) override {
      if (owner.marking_.unlogged.replace(slot, 1, 0)) slots.push_back(slot);
      if (slots.size() == 64) hand_in();
    }
    void flush() override {
      if (owner.bug_ != Bug::kUnflushedLog) hand_in();
    }
    void hand_in() {
      const std::scoped_lock lock{owner.mutex_};
      for (const Address slot : std::exchange(slots, {})) owner.logged_.push_back(slot);
    }

    Lines& owner;
    std::vector<Address> slots;
  };

  void add_hole(Span hole) {
    if (!hole.empty()) holes_.emplace(hole.size(), hole);
  }

  void mark_and_sweep(Pause& pause, CollectionKind kind) {
    CollectionScope collection{pause, kind, pause.cause()};
    if (kind == CollectionKind::kFull) {
      marking_.marks.fill(all_, 0);
      marking_.lines.fill(all_, 0);
      marking_.unlogged.fill(all_, 0);
      logged_.clear();
    }
    trace(collection, workers_, marking_, {.condemned = {all_}, .slots = logged_});
    for (const Address slot : std::exchange(logged_, {})) marking_.unlogged.set(slot, 1);
    holes_.clear();
    for (Span hole{all_.start, all_.start}; hole.end < all_.end; add_hole(hole)) {
      hole.start = marking_.lines.skip({hole.end, all_.end}, 1);
      hole.end = marking_.lines.skip({hole.start, all_.end}, 0);
    }
  }

  Bug bug_;
  Span all_;
  Marking marking_;
  Workers workers_;
  std::mutex mutex_;
  std::multimap<Bytes, Span> holes_;
  std::vector<Address> logged_;
};

/// A pause marks, and copies what the roots hold. The rest is copied later, at the next pause if not before.
class Drifter final : public WholeHeapCollector, private ConcurrentWork {
 public:
  Drifter(HeapContext& heap, Bug bug)
      : bug_{bug}, format_{heap.memory.format()}, live_{heap.memory}, workers_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, all.size() / 2));
    to_->reset({from_->end(), all.end});
  }

  Barrier barrier() const override {
    return {.loads = {Span::of(from_->bottom(), from_->used() / (bug_ == Bug::kShortLoadFilter ? 2 : 1))}};
  }
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<Healer>(*this); }
  ConcurrentWork* concurrent_work() override { return this; }
  Span allocate(const Allocation& request) override { return to_->claim(request.size, request.tlab_size); }
  HeapUsage usage() const override {
    return {{to_->usage(SpaceRole::kEden), from_->usage(SpaceRole::kFrom)}};
  }

 private:
  struct Healer final : MutatorPart {
    explicit Healer(Drifter& collector) : owner{collector} {}

    Ref after_load(Address slot, Ref value) override {
      const std::scoped_lock lock{owner.mutex_};
      ++owner.slow_paths_;
      const Ref copy = owner.forward(value);
      if (owner.bug_ == Bug::kPlainHealing) owner.format_.write(Ref::at(slot - kWord), 0, copy);
      owner.format_.replace(slot, value, copy);
      return owner.bug_ == Bug::kStaleLoad ? value : copy;
    }

    Drifter& owner;
  };

  void run(Background& background) override {
    while (!background.ending().stop_requested()) {
      background.stand_aside([] { std::this_thread::sleep_for(std::chrono::milliseconds{1}); });
      const std::scoped_lock lock{mutex_};
      scan(std::exchange(slow_paths_, 0));  // So a cycle lasts as long on any machine.
    }
  }
  void await_requested() override {}

  void reclaim(CollectionScope& collection) override {
    scan(SIZE_MAX);
    mark(collection, workers_, live_);
    Bytes live = to_->used();
    for (Span hole{to_->bottom(), to_->bottom()}; hole.end < to_->top(); live -= hole.size())
      hole = live_.next_hole({hole.end, to_->top()});
    live_.clear(to_->used_span());
    std::swap(from_, to_);
    to_->clear();
    copies_.reset(to_->claim(live));
    collection.pause().roots().visit_all([this](Ref& root) { root = forward(root); });
    collection.pause().update_weak_tables(from_->range(), [this](Ref object) { return forward(object); });
  }

  Ref forward(Ref object) {
    if (!from_->used_span().contains(object.address())) return object;
    const Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee();
    const Ref copy = grey_.emplace_back(Ref::at(copies_.claim(header.size()).start));
    std::memcpy(copy.address().as<void>(), object.address().as<void>(), header.size().count);
    publish_header(object, Header::forwarding_to(copy));
    return copy;
  }

  void scan(std::size_t objects) {
    for (; objects > 0 && !grey_.empty(); --objects) {
      const Ref object = grey_.back();
      grey_.pop_back();
      for (std::size_t index = 0; index < header_of(object).references(format_.slot_size()); ++index) {
        const Ref target = format_.read(object, index);
        format_.replace(format_.slot_of(object, index), target, forward(target));
      }
    }
  }

  Bug bug_;
  const ReferenceFormat& format_;
  LiveMap live_;
  Workers workers_;
  std::mutex mutex_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
  Space copies_;  ///< The start of to-space.
  std::vector<Ref> grey_;
  std::size_t slow_paths_ = 0;
};

/// Cleans the last dirty card before each young collection.
class CardSkipper final : public Young {
 public:
  explicit CardSkipper(Generations& generations) : generations_{generations} {}

  bool collect(CollectionScope& collection) override {
    const OldSpace& old = generations_.old();
    Card* last = nullptr;
    for (Address at = old.space().bottom(); at < old.space().top(); at += kCardSize) {
      if (*old.cards().card_of(at) == Card::kDirty) last = old.cards().card_of(at);
    }
    if (last != nullptr) *last = Card::kClean;
    return !generations_.scavenge(collection, {.tenuring_threshold = 2}).failed;
  }

 private:
  Generations& generations_;
};

template <class Family>
void plant(Registry& registry, const char* name, const char* description, Bug bug,
           const CollectorTraits& traits = {}) {
  registry.add_factory<Collector>(
      name, description, [bug](HeapContext& heap) { return std::make_unique<Family>(heap, bug); }, traits);
}

}  // namespace

GCLAB_PLUGIN(registry) {
  plant<Copier>(registry, "copier", "Has no fault", Bug::kNone);
  plant<Copier>(registry, "lost-root", "Skips one root", Bug::kLostRoot);
  plant<Copier>(registry, "double-copy", "Copies one object twice", Bug::kDoubleCopy);
  plant<Copier>(registry, "uncleared-weak", "Takes one weak reference for strong", Bug::kUnclearedWeak);
  plant<Copier>(registry, "dropped-hash", "Copies one object without its identity hash", Bug::kDroppedHash);
  plant<Copier>(registry, "crash", "Ends in a signal", Bug::kCrash);
  plant<Copier>(registry, "hang", "Never returns", Bug::kHang);

  const CollectorTraits holes{.moves = Moves::kNever, .walkable = false};
  plant<Lines>(registry, "lines", "Has no fault", Bug::kNone, holes);
  plant<Lines>(registry, "shared-line", "Marks only an object's first line", Bug::kSharedLine, holes);
  plant<Lines>(registry, "unflushed-log", "Hands in only full logs", Bug::kUnflushedLog, holes);
  plant<Lines>(registry, "short-store-filter", "Misses stores into long arrays", Bug::kShortStoreFilter,
               holes);

  const CollectorTraits drifts{.moves = Moves::kConcurrently, .walkable = false};
  plant<Drifter>(registry, "drifter", "Has no fault", Bug::kNone, drifts);
  plant<Drifter>(registry, "short-load-filter", "Guards half of from-space", Bug::kShortLoadFilter, drifts);
  plant<Drifter>(registry, "plain-healing", "Heals slots with a plain store", Bug::kPlainHealing, drifts);
  plant<Drifter>(registry, "stale-load", "Gives mutators the old address", Bug::kStaleLoad, drifts);

  plant<Copier>(registry, "says-fixed", "Moves objects", Bug::kNone, {.moves = Moves::kNever});
  plant<Copier>(registry, "says-pins", "Moves pinned objects", Bug::kNone, {.pins = true});
  plant<Copier>(registry, "says-conservative", "Finds no object for any word", Bug::kNone,
                {.pins = true, .takes_conservative_roots = true});
  plant<Drifter>(registry, "says-in-pauses", "Moves objects between pauses", Bug::kNone,
                 {.filters_loads = true, .walkable = false});
  plant<Lines>(registry, "says-walkable", "Leaves holes", Bug::kNone, {.moves = Moves::kNever});

  registry.add<CardSkipper>("SkippedCard", "Skips one dirty card");
}
