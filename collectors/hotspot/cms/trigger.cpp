#include "trigger.hpp"

#include <utility>

namespace gclab::cms {
namespace {

/// The share of the free room that a prediction counts on.
constexpr double kSafeShare = 0.9;

double initiating_percent(const FlagSet& flags, std::int64_t occupancy, unsigned trigger_ratio) {
  const double min_free = *flags.get<SizingFlags>().min_heap_free_ratio;
  return occupancy >= 0 ? static_cast<double>(occupancy) : 100 - min_free + trigger_ratio * min_free / 100;
}

}  // namespace

Trigger::Trigger(const FlagSet& flags)
    : flags_{flags.get<CmsFlags>()},
      initiating_percent_{initiating_percent(flags, *flags_.initiating_occupancy, *flags_.trigger_ratio)},
      permanent_initiating_percent_{initiating_percent(flags, *flags_.initiating_permanent_occupancy,
                                                       *flags_.permanent_trigger_ratio)} {}

const char* Trigger::reason(const Facts& facts) const {
  const double percent = 100 * real(facts.used) / real(facts.capacity);
  const auto interval_ms = static_cast<double>(*flags_.trigger_interval_ms);
  if (facts.requested) return "request";
  if (percent > initiating_percent_) return "occupancy";
  if (facts.permanent_percent > permanent_initiating_percent_) return "permanent_occupancy";
  if (facts.young_collection_will_fail) return "promotion_guarantee";
  if (interval_ms >= 0 && (facts.now - cycle_start_) * 1000 >= interval_ms) return "interval";
  if (*flags_.occupancy_only) return nullptr;

  if (cycle_seconds_.count() == 0 || young_interval_.count() == 0) {
    if (percent >= *flags_.bootstrap_occupancy) return "bootstrap";
  } else {
    // The next chance to decide is a young collection away, and a cycle that starts then must end before the
    // room for one more is gone.
    const double interval = young_interval_.mean();
    const double room = (real(facts.capacity - facts.used) - bytes_per_interval_.mean()) * kSafeShare;
    if (room * interval < bytes_per_interval_.mean() * (cycle_seconds_.mean() + interval))
      return "prediction";
  }
  if (facts.has_grown) return "expansion";
  return facts.permanent_has_grown ? "permanent_expansion" : nullptr;
}

void Trigger::note_young_collection(double now, Bytes allocated) {
  young_interval_.add(now - std::exchange(last_young_, now));
  bytes_per_interval_.add(allocated - std::exchange(allocated_, allocated));
}

}  // namespace gclab::cms
