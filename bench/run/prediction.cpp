#include <fmt/format.h>

#include <gclab/bench/run/prediction.hpp>
#include <gclab/workers/simulation_flags.hpp>

namespace gclab::bench {
namespace {

double memory_seconds(const Tally& tally, const SimulationFlags& flags) {
  return real(tally.workers.traffic) / real(*flags.bandwidth);
}

Json limits_json(const Tally& tally, const SimulationFlags& flags) {
  Json limits{
      {"memory_seconds", memory_seconds(tally, flags)}, {"shared", Json::array()}, {"phases", Json::array()}};
  for (const auto& [name, writes, seconds] : tally.contention)
    limits["shared"].push_back({{"name", name}, {"writes", writes}, {"seconds", seconds}});
  for (const auto& [name, is_parallel, seconds, work_seconds] : tally.phases) {
    limits["phases"].push_back(
        {{"name", name}, {"parallel", is_parallel}, {"seconds", seconds}, {"work_seconds", work_seconds}});
  }
  return limits;
}

}  // namespace

Json simulation_json(const Heap& heap, const Totals& totals) {
  const SimulationFlags& flags = heap.flags().get<SimulationFlags>();
  return {{"seed", *flags.seed != 0 ? Json(*flags.seed) : Json()},
          {"wake_seconds", *flags.wake_nanos / 1e9},
          {"waker_seconds", *flags.waker_nanos / 1e9},
          {"steal_seconds", *flags.steal_nanos / 1e9},
          {"line_seconds", *flags.line_nanos / 1e9},
          {"bandwidth", flags.bandwidth->count},
          {"young", limits_json(totals.young, flags)},
          {"full", limits_json(totals.of(CollectionKind::kFull), flags)}};
}

void add_prediction_lines(std::vector<TableLine>& lines, const Heap& heap, const Totals& totals) {
  const SimulationFlags& flags = heap.flags().get<SimulationFlags>();
  lines.push_back({"prediction", *flags.seed != 0
                                     ? "of counted work, which is repeatable and not for timing"
                                     : "pauses, wall time and latency are predicted, not measured"});
  const Tally& pauses = totals.pauses;
  lines.push_back(
      {"memory", fmt::format("at {:.4g} GiB a second, these pauses could not take under {:.2f} ms",
                             real(*flags.bandwidth) / real(1_GiB), memory_seconds(pauses, flags) * 1000)});
  const double whole = pauses.seconds * heap.sizes().parallel_gc_threads;
  for (const auto& [name, writes, seconds] : pauses.contention) {
    if (seconds > whole / 100)
      lines.push_back(
          {"shared", fmt::format("{:.0f}% of the workers' time goes to {}", 100 * seconds / whole, name)});
  }
}

}  // namespace gclab::bench
