// The phases of one evacuation, whatever it condemns.
#pragma once

#include <gclab/collectors/toolkit/evacuate/card_scanner.hpp>
#include <gclab/collectors/toolkit/evacuate/condemned.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuator.hpp>
#include <gclab/collectors/toolkit/trace/breadth_first.hpp>
#include <gclab/collectors/toolkit/trace/depth_first.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab::detail {

struct EvacuationJob {
  Copying copying;
  FunctionRef<CopyBuffers(unsigned worker)> buffers;
  const CardTable* cards;
  std::size_t stripe_count;
  FunctionRef<CardStripe(std::size_t)> stripe;
  bool fills_holes = false;  ///< Objects may be promoted among the cards that are scanned.
  bool times_cards = false;
  Staff staff = Staff::kAll;
  std::optional<ForcedPath> failure;  ///< Null if it must not fail.
};

template <class Codec, class Condemned>
class EvacuationRun final : public Tracer {
 public:
  EvacuationRun(const Codec& codec, const Condemned& condemned, CollectionScope& collection, Workers& workers,
                const EvacuationJob& job)
      : condemned_{condemned},
        collection_{collection},
        workers_{workers},
        job_{job},
        instructions_{pause_.heap().flags},
        breadth_first_{*pause_.heap().flags.template get<KernelFlags>().copy_order == "breadth"},
        references_{pause_, workers, job.staff, job.copying.hull},
        scanned_(workers.active()) {
    const ForcedPaths& forced = pause_.heap().forced;
    const bool takes_census = *pause_.heap().flags.template get<NumaFlags>().stats;
    const bool fails = job.failure && forced.strikes_collection(*job.failure);
    is_unhurried_ = takes_census || fails || forced.delays(RaceWindow::kForwarding);
    evacuators_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index) {
      evacuators_.emplace_back(codec, condemned, job.copying, job.buffers(index), references_, workers[index],
                               forced);
      if (fails) evacuators_.back().fail_when_due(*job.failure);
      if (takes_census) evacuators_.back().start_census();
    }
  }

  Evacuated run() {
    trace_from_roots_and_cards();
    references_.process(*this);
    pause_.update_weak_tables(job_.copying.hull, [this](Ref object) { return survivor(object); });
    Evacuated result;
    for (auto& evacuator : evacuators_) evacuator.finish(result);
    for (const auto& [cards, seconds] : scanned_) {
      result.cards += cards;
      result.card_seconds += seconds / static_cast<double>(scanned_.size());
    }
    collection_.event().promotion_failed = result.failed;
    return result;
  }

  Ref survivor(Ref object) const override {
    if (!condemned_.holds(object)) return object;
    if (condemned_.is_pinned(object)) return condemned_.is_kept(object) ? object : Ref{};
    const Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee();
    return header.is_kept() ? object : Ref{};
  }

  Ref keep_alive(Worker& worker, Ref object) override {
    if (condemned_.holds(object))
      push_in_copy_order(worker, [&] { object = evacuators_[worker.index()].forward(object); });
    return object;
  }

  void drain(Worker& worker) override {
    auto& evacuator = evacuators_[worker.index()];
    Unhurried<Evacuator<Codec, Condemned>> unhurried{evacuator};
    if (breadth_first_) {
      is_unhurried_ ? drain_breadth_first(worker, unhurried) : drain_breadth_first(worker, evacuator);
    } else if (is_unhurried_) {
      drain_depth_first(worker, unhurried);
    } else {
      instructions_.run([&] { drain_depth_first(worker, evacuator); });
    }
  }

 private:
  template <class Push>
  void push_in_copy_order(Worker& worker, Push push) const {
    if (breadth_first_) {
      push_in_slot_order(worker.queue(), push);
    } else {
      push();
    }
  }

  void trace_from_roots_and_cards() {
    const RootSet roots = pause_.roots();
    std::vector<std::vector<Task>> gathered(job_.fills_holes ? job_.stripe_count : 0);
    workers_.for_each({"gather slots", job_.staff}, gathered.size(), [&](Worker& worker, std::size_t stripe) {
      scan_cards(worker, stripe);
      worker.queue().take_all(gathered[stripe]);
    });

    const auto queue_slots = [&](Worker& worker, std::size_t stripe) {
      if (!job_.fills_holes) return scan_cards(worker, stripe);
      for (const Task slot : std::exchange(gathered[stripe], {})) worker.push(slot);
    };
    const auto scan = [&](Worker& worker, std::size_t task) {
      if (task < roots.task_count()) {
        roots.visit(task, [&](Ref& root) {
          if (condemned_.holds(root)) root = keep_alive(worker, root);
        });
      } else {
        push_in_copy_order(worker, [&] { queue_slots(worker, task - roots.task_count()); });
      }
      if (!breadth_first_) drain(worker);
    };
    workers_.trace({"evacuate", job_.staff}, roots.task_count() + job_.stripe_count, scan,
                   [this](Worker& worker) { drain(worker); });
  }

  void scan_cards(Worker& worker, std::size_t index) {
    const CardStripe stripe = job_.stripe(index);
    Scanned& scanned = scanned_[worker.index()];
    const double start = job_.times_cards ? pause_.uptime_seconds() : 0;
    instructions_.run([&] {
      scanned.cards += CardScanner<Codec, Condemned>{*job_.cards, *job_.copying.starts, stripe.objects,
                                                     condemned_, worker.queue()}
                           .scan(stripe.cards);
    });
    if (job_.times_cards) scanned.seconds += pause_.uptime_seconds() - start;
  }

  struct alignas(64) Scanned {
    std::size_t cards = 0;
    double seconds = 0;
  };

  Condemned condemned_;
  CollectionScope& collection_;
  Pause& pause_ = collection_.pause();
  Workers& workers_;
  const EvacuationJob& job_;
  Instructions instructions_;
  bool breadth_first_;
  bool is_unhurried_;
  ReferenceProcessor references_;
  std::vector<Scanned> scanned_;  ///< These two by worker.
  std::vector<Evacuator<Codec, Condemned>> evacuators_;
};

}  // namespace gclab::detail
