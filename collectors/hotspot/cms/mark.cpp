// Concurrent marking, and the rescan of the cards that mutators dirty meanwhile.
#include "phases.hpp"

namespace gclab::cms {

bool mark(Cycle& cycle, Pacer& pacer, Workers& workers) {
  return pacer.repeat([&] {
    if (cycle.marking.has_work())
      ConcurrentTracer::concurrent(cycle.marking, workers, pacer)->trace({"mark", Staff::kAll});
    return !cycle.marking.has_work();
  });
}

std::size_t rescan_stripe(Cycle& cycle, ConcurrentTracer& tracer, Worker& worker, std::size_t index,
                          std::vector<Address>& cards) {
  const Span stripe = cycle.stripe(index);
  cards.clear();
  cycle.mod_union.take(cycle.old.cards(), stripe, cards);
  if (!cards.empty()) cycle.generations.heap().forced.delay(RaceWindow::kCardTaking);
  tracer.rescan(worker, cards, cycle.space_at(stripe.start).space().used_span(), cycle.old.starts());
  return cards.size();
}

}  // namespace gclab::cms
