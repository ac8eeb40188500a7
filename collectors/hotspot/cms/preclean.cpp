// Shortens the remark: rescans the cards that are due while the mutators run, and marks from them.
#include "phases.hpp"

namespace gclab::cms {
namespace {

using namespace std::chrono_literals;

/// Fewer than this are not worth another pass.
constexpr std::size_t kFewCards = 1000;
constexpr auto kNap = 1ms;

/// One pass over the cards, of which it returns the number. Rescanning and marking take turns: a worker that
/// marked an object meanwhile might read its slot from before a store whose card had just been taken.
std::size_t preclean_once(Cycle& cycle, Pacer& pacer, Workers& workers) {
  std::size_t stripe = 0;
  std::size_t cards = 0;
  std::vector<Address> scratch;
  pacer.repeat([&] {
    const auto tracer = ConcurrentTracer::concurrent(cycle.marking, workers, pacer);
    const std::array held{cycle.space.lock_politely(), cycle.permanent.lock_politely()};
    while (stripe < cycle.stripe_count()) {
      cards += rescan_stripe(cycle, *tracer, workers[0], stripe++, scratch);
      if (pacer.must_yield() || cycle.space.lock_wanted() || cycle.permanent.lock_wanted()) break;
    }
    cycle.marking.put_aside(workers[0]);
    tracer->flush();
    return stripe >= cycle.stripe_count();
  });
  mark(cycle, pacer, workers);
  return cards;
}

}  // namespace

bool preclean(Cycle& cycle, Pacer& pacer, Workers& workers) {
  for (std::size_t before = SIZE_MAX;;) {
    const std::size_t cards = preclean_once(cycle, pacer, workers);
    // Unless a pass gains a third on the mutators, the next will not gain much either. So all
    // passes together take at most three times the first.
    if (cards < kFewCards || cards > std::exchange(before, cards) / 3 * 2) return pacer.goes_on();
  }
}

bool wants_abortable_preclean(Cycle& cycle) {
  return cycle.generations.young().eden().used() > *cycle.flags.remark_eden_threshold;
}

/// Puts the remark between two young collections, so that the pauses do not come back to back.
bool abortable_preclean(Cycle& cycle, Pacer& pacer, Workers& workers, FunctionRef<bool()> in_a_hurry) {
  const Eden& eden = cycle.generations.young().eden();
  const Background& background = pacer.background();
  const double deadline =
      background.uptime_seconds() + static_cast<double>(*cycle.flags.max_abortable_preclean_ms) / 1000;
  // By then eden has been through a whole round, and the moment was missed or never comes.
  const std::uint64_t last_chance = cycle.young_collections + 2;
  const auto is_over = [&] {
    return eden.used() >= eden.capacity() * *cycle.flags.remark_eden_percent / 100 ||
           background.uptime_seconds() >= deadline || cycle.young_collections >= last_chance || in_a_hurry();
  };

  for (Bytes seen; pacer.goes_on() && !is_over();) {
    const Bytes used = eden.used();
    const bool mutators_are_busy = std::exchange(seen, used) != used;
    if (!mutators_are_busy || preclean_once(cycle, pacer, workers) < kFewCards) pacer.yield(kNap);
  }
  return pacer.goes_on();
}

}  // namespace gclab::cms
