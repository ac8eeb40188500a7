// What both forms of evacuation share: a trace whose roots include the slots on dirty cards.
#pragma once

#include <gclab/collectors/toolkit/evacuate/card_scanner.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>
#include <gclab/collectors/toolkit/tables/starts_batch.hpp>
#include <gclab/collectors/toolkit/trace/trace.hpp>

namespace gclab::detail {

/// The part of a policy that keeps the cards and the object starts right.
class CardPolicy : public TracePolicy {
 public:
  static constexpr bool kCopiesAllPlain = true;
  static constexpr bool kClearsKeptBits = true;

  /// `starts` is null if nothing can be promoted.
  CardPolicy(const Barrier& barrier, const ObjectStarts* starts, FunctionRef<Plabs(unsigned)> make_plabs)
      : plabs{make_plabs}, barrier_{barrier} {
    if (starts != nullptr) starts_.emplace(*starts);
  }

  void note_copy(Ref copy, Bytes size, bool promoted) {
    if (promoted) starts_->record(copy.address(), size);
  }
  void note_slot(Address slot, Ref target) const {
    // Precleaned: concurrent marking learns nothing from a move. Relaxed: it is next read after the pause.
    if (barrier_.remembers(slot, target))
      barrier_.mark_card(slot, Card::kPrecleaned, std::memory_order_relaxed);
  }
  void finish() {
    if (starts_) starts_->flush();
  }

  FunctionRef<Plabs(unsigned)> plabs;

 protected:
  Barrier barrier_;

 private:
  std::optional<StartsBatch> starts_;
};

struct DirtyCards {
  const CardTable* cards;
  const ObjectStarts* starts;
  FunctionRef<CardStripe(std::size_t)> stripe;  ///< For each of Tracing::slot_tasks.
  bool fills_holes = false;                     ///< Objects may be promoted among them.
  bool timed = false;
};

/// The policy has a member `condemned`, for the CardScanner.
template <class Codec, class Policy>
Evacuated trace_from_cards(const Codec& codec, CollectionScope& collection, Workers& workers,
                           const Policy& policy, Tracing tracing, const DirtyCards& dirty) {
  struct alignas(64) Scanned {
    std::size_t cards = 0;
    double seconds = 0;
  };
  std::vector<Scanned> by_worker(workers.active());
  Pause& pause = collection.pause();
  const Instructions instructions{pause.heap().flags};
  const auto scan_cards = [&](Worker& worker, std::size_t index) {
    const CardStripe stripe = dirty.stripe(index);
    Scanned& scanned = by_worker[worker.index()];
    const double start = dirty.timed ? pause.uptime_seconds() : 0;
    instructions.run([&] {
      scanned.cards +=
          CardScanner<Codec, decltype(policy.condemned)>{codec,          *dirty.cards,     *dirty.starts,
                                                         stripe.objects, policy.condemned, worker.queue()}
              .scan(stripe.cards);
    });
    if (dirty.timed) scanned.seconds += pause.uptime_seconds() - start;
  };

  std::vector<std::vector<Task>> gathered(dirty.fills_holes ? tracing.slot_tasks : 0);
  workers.for_each({"gather slots", tracing.staff}, gathered.size(), [&](Worker& worker, std::size_t stripe) {
    scan_cards(worker, stripe);
    worker.queue().take_all(gathered[stripe]);
  });
  const auto push_slots = [&](Worker& worker, std::size_t stripe) {
    if (!dirty.fills_holes) return scan_cards(worker, stripe);
    for (const Task slot : std::exchange(gathered[stripe], {})) worker.push(slot);
  };
  tracing.push_slots = push_slots;
  tracing.name = "evacuate";

  Evacuated result = TraceRun{codec, collection, workers, policy, tracing}.run();
  for (const auto& [cards, seconds] : by_worker) {
    result.cards += cards;
    result.card_seconds += seconds / static_cast<double>(by_worker.size());
  }
  collection.event().promotion_failed = result.failed;
  return result;
}

}  // namespace gclab::detail
