// Collectors that `gclab check` must fail. Most are one fault in "copier", which is sound, and which shows
// that the public headers are enough for a trace of one's own.
#include <csignal>
#include <cstring>
#include <thread>

#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

enum class Bug { kNone, kLostRoot, kDoubleCopy, kUnclearedWeak, kCrash, kHang };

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
    set_header(copy, header);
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

template <Bug kBug>
class Copier final : public WholeHeapCollector {
 public:
  explicit Copier(HeapContext& heap) : workers_{heap} {
    const Span all = heap.memory.commit_initial(heap.memory.reserved());
    from_->reset(Span::of(all.start, all.size() / 2));
    to_->reset({from_->end(), all.end});
  }

  Span allocate(const Allocation& request) override { return from_->claim(request.size, request.tlab_size); }
  HeapUsage usage() const override { return {{from_->usage(SpaceRole::kEden), to_->usage(SpaceRole::kTo)}}; }

 private:
  void reclaim(CollectionScope& collection) override {
    if (kBug == Bug::kCrash) std::raise(SIGSEGV);
    if (kBug == Bug::kHang) std::this_thread::sleep_for(std::chrono::hours{1});
    Copying{collection.pause(), workers_, from_->range(), *to_, kBug}.run();
    from_->clear();
    std::swap(from_, to_);
  }

  Workers workers_;
  std::array<Space, 2> spaces_;
  Space* from_ = &spaces_.front();
  Space* to_ = &spaces_.back();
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

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<Copier<Bug::kNone>>("copier", "Has no fault");
  registry.add<Copier<Bug::kLostRoot>>("lost-root", "Skips one root");
  registry.add<Copier<Bug::kDoubleCopy>>("double-copy", "Copies one object twice");
  registry.add<Copier<Bug::kUnclearedWeak>>("uncleared-weak", "Takes one weak reference for strong");
  registry.add<Copier<Bug::kCrash>>("crash", "Ends in a signal");
  registry.add<Copier<Bug::kHang>>("hang", "Never returns");
  registry.add<CardSkipper>("SkippedCard", "Skips one dirty card");
}
