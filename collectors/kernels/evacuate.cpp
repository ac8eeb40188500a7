#include <gclab/collectors/kernels/detail/card_scanner.hpp>
#include <gclab/collectors/kernels/detail/drain.hpp>
#include <gclab/collectors/kernels/detail/evacuator.hpp>
#include <gclab/collectors/kernels/detail/instructions.hpp>
#include <gclab/collectors/kernels/evacuate.hpp>
#include <gclab/core/collector.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace {

/// Pads the old generation to a card boundary, so that no scanned card gains promoted objects.
Span seal_cards(OldSpace* old) {
  if (old == nullptr) return {};
  Space& space = old->space();
  old->starts().fill(space.claim(align_up(space.top(), kCardSize) - space.top()));
  return space.used_span();
}

/// The spaces whose dirty cards are roots, cut into tasks.
class CardStripes {
 public:
  struct Stripe {
    Address bottom;  ///< Of its space.
    Span cards;
  };

  CardStripes(const Evacuation& evacuation, const HeapMemory& memory)
      : size_{kCardSize * evacuation.cards_per_task} {
    if (evacuation.old != nullptr)
      spaces_ = {seal_cards(evacuation.old), seal_cards(evacuation.old->permanent()),
                 memory.shared_writable()};
  }

  std::size_t count() const { return count_in(spaces_[0]) + count_in(spaces_[1]) + count_in(spaces_[2]); }
  Stripe operator[](std::size_t index) const {
    const Span* space = spaces_.data();
    while (index >= count_in(*space)) index -= count_in(*space++);
    const Address start = space->start + size_ * index;
    return {space->start, {start, std::min(start + size_, space->end)}};
  }

 private:
  std::size_t count_in(Span space) const { return align_up(space.size(), size_) / size_; }

  Bytes size_;
  std::array<Span, 3> spaces_{};
};

/// Keeps the promise of sure_to_fit(): a full buffer wastes at most a tenth of itself, and the workers' last
/// ones a 64th of the space.
Bytes survivor_buffer_for(const Evacuation& evacuation, const Workers& workers) {
  if (evacuation.old != nullptr) return evacuation.survivor_buffer;
  return std::min(evacuation.survivor_buffer, evacuation.survivors.capacity() / 64 / workers.active());
}

template <class Codec>
class EvacuationRun final : public Tracer {
 public:
  EvacuationRun(const Codec& codec, Pause& pause, Workers& workers, const Evacuation& evacuation)
      : pause_{pause},
        workers_{workers},
        evacuation_{evacuation},
        instructions_{pause.heap().flags},
        breadth_first_{*pause.heap().flags.get<KernelFlags>().copy_order == "breadth"},
        takes_census_{*pause.heap().flags.get<NumaFlags>().stats},
        references_{pause, workers, evacuation.staff, evacuation.condemned},
        stripes_{evacuation, pause.heap().memory},
        allocator_{evacuation.old != nullptr ? evacuation.old->allocator() : nullptr},
        fills_holes_{allocator_ != nullptr && allocator_->begin_promotion(workers.active())} {
    const Bytes alignment = pause.heap().sizes.object_alignment;
    evacuation_.survivor_buffer = align_down(survivor_buffer_for(evacuation, workers), alignment);
    evacuation_.promotion_buffer = align_down(evacuation.promotion_buffer, alignment);
    evacuators_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index) {
      Promoter* const promoter = allocator_ != nullptr ? &allocator_->promoter(index) : evacuation.old;
      evacuators_.emplace_back(codec, evacuation_, promoter, references_, workers[index]);
      if (takes_census_) evacuators_.back().start_census();
    }
  }

  Evacuated run() {
    trace_from_roots_and_cards();
    references_.process(*this);
    pause_.update_weak_tables(evacuation_.condemned, [this](Ref object) { return survivor(object); });
    Evacuated result;
    for (auto& evacuator : evacuators_) evacuator.finish(result);
    if (allocator_ != nullptr) allocator_->end_promotion();
    return result;
  }

  Ref survivor(Ref object) const override {
    const Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee();
    return header.is_kept() ? object : Ref{};
  }

  Ref keep_alive(Worker& worker, Ref object) override {
    push_in_copy_order(worker, [&] { object = evacuators_[worker.index()].forward(object); });
    return object;
  }

  void drain(Worker& worker) override {
    auto& evacuator = evacuators_[worker.index()];
    detail::Unhurried<Codec> unhurried{evacuator};
    if (breadth_first_) {
      takes_census_ ? detail::drain_breadth_first(worker, unhurried)
                    : detail::drain_breadth_first(worker, evacuator);
    } else if (takes_census_) {
      detail::drain_depth_first(worker, unhurried);
    } else {
      instructions_.run([&] { detail::drain_depth_first(worker, evacuator); });
    }
  }

 private:
  template <class Push>
  void push_in_copy_order(Worker& worker, Push push) const {
    if (breadth_first_) {
      detail::push_in_slot_order(worker.queue(), push);
    } else {
      push();
    }
  }

  void trace_from_roots_and_cards() {
    const RootSet roots = pause_.roots();
    std::vector<std::vector<Task>> gathered(fills_holes_ ? stripes_.count() : 0);
    workers_.for_each({"gather slots", evacuation_.staff}, gathered.size(),
                      [&](Worker& worker, std::size_t stripe) {
                        scan_cards(worker, stripe);
                        worker.queue().take_all(gathered[stripe]);
                      });

    const auto queue_slots = [&](Worker& worker, std::size_t stripe) {
      if (!fills_holes_) return scan_cards(worker, stripe);
      for (const Task slot : std::exchange(gathered[stripe], {})) worker.push(slot);
    };
    const auto scan = [&](Worker& worker, std::size_t task) {
      if (task < roots.task_count()) {
        roots.visit(task, [&](Ref& root) { scan_root(worker, root); });
      } else {
        push_in_copy_order(worker, [&] { queue_slots(worker, task - roots.task_count()); });
      }
      if (!breadth_first_) drain(worker);
    };
    workers_.trace({"evacuate", evacuation_.staff}, roots.task_count() + stripes_.count(), scan,
                   [this](Worker& worker) { drain(worker); });
  }

  void scan_root(Worker& worker, Ref& root) {
    if (evacuation_.condemned.contains(root.address())) root = keep_alive(worker, root);
  }

  void scan_cards(Worker& worker, std::size_t index) {
    const CardStripes::Stripe stripe = stripes_[index];
    const auto& condemned = evacuators_[worker.index()].condemned();
    instructions_.run([&] {
      detail::CardScanner<Codec>{*evacuation_.old, stripe.bottom, condemned, worker.queue()}.scan(
          stripe.cards);
    });
  }

  Pause& pause_;
  Workers& workers_;
  Evacuation evacuation_;
  detail::Instructions instructions_;
  bool breadth_first_;
  bool takes_census_;
  ReferenceProcessor references_;
  CardStripes stripes_;
  OldAllocator* allocator_;
  bool fills_holes_;
  std::vector<detail::Evacuator<Codec>> evacuators_;
};

}  // namespace

Evacuated evacuate(CollectionScope& collection, Workers& workers, const Evacuation& evacuation) {
  Pause& pause = collection.pause();
  workers.begin(collection);
  const Evacuated result = pause.heap().memory.format().visit([&]<class Codec>(const Codec& codec) {
    return EvacuationRun<Codec>{codec, pause, workers, evacuation}.run();
  });
  collection.event().promotion_failed = result.failed;
  collection.event().workers = workers.take_figures();
  return result;
}

void repair_after_failure(const Space& space) {
  for (Address at = space.bottom(); at < space.top();) {
    const Ref object = Ref::at(at);
    const Header header = header_of(object);
    const Header repaired = header.is_forwarded() ? Header::filler(header_of(header.forwardee()).size())
                                                  : header.with_kept(false);
    if (repaired != header) set_header(object, repaired);
    at += repaired.size();
  }
}

}  // namespace gclab
