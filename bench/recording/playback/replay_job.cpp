#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/recording/playback/player.hpp>
#include <gclab/bench/recording/playback/replay_job.hpp>

namespace gclab::bench::recording {
namespace {

/// With fewer snapshots than this between two collections, what survives them is a guess.
constexpr std::size_t kSnapshotsPerCollection = 2;

/// Plays it whole a number of times, and then perhaps in part.
class Copy final : public Workload {
 public:
  Copy(Heap& heap, const Recording& recording, int repeats, std::optional<Bytes> part)
      : player_{heap, recording}, repeats_{repeats}, part_{part} {}

  void run(Mutator& mutator) override {
    for (int done = 0; done < repeats_; ++done) player_.play(mutator);
    if (part_) player_.play(mutator, part_);
  }
  std::uint64_t digest(Mutator& mutator) override { return player_.check_graph(mutator); }

 private:
  Player player_;
  int repeats_;
  std::optional<Bytes> part_;
};

Registered<Workload> replay_of(const Recording& recording) {
  const auto make = [&recording](const WorkloadSetup& setup) {
    double repeats = 0;
    const double share = std::modf(setup.work, &repeats);
    const Bytes part{
        static_cast<std::size_t>(share * static_cast<double>(recording.summary().allocated.count))};
    return std::make_unique<Copy>(setup.heap, recording, static_cast<int>(repeats),
                                  share > 0 ? std::optional{part} : std::nullopt);
  };
  return {.name = recording.path(), .make = make, .traits = {.heeds_work = true}};
}

/// It goes by what happened, since only a collector knows what its flags mean.
std::optional<std::string> coarseness_warning(const Summary& summary, const Totals& totals,
                                              const WorkloadSettings& settings) {
  const std::size_t collections = totals.pauses.count - std::min(totals.pauses.count, totals.other.count);
  const auto plays = static_cast<std::size_t>(std::ceil(settings.work)) * settings.mutators;
  if (collections <= summary.explicit_collections * plays) return std::nullopt;
  const Bytes apart{totals.allocated.value_or(0_B).count / settings.mutators / collections};
  if (apart >= summary.resolution * kSnapshotsPerCollection) return std::nullopt;
  return fmt::format(
      "collections came every {} of a copy's allocation, which is too often for the recording's "
      "resolution of {}, so what survives is a guess; give it a larger young generation, or record "
      "with a finer --resolution",
      rounded_size(apart), rounded_size(summary.resolution));
}

}  // namespace

ReplayResult run_replay(Heap& heap, const Recording& recording, const WorkloadSettings& settings,
                        const MeasurementSettings& measuring, EventSpool* spool) {
  const Summary& summary = recording.summary();
  RunResult result = run_workload(heap, replay_of(recording), settings,
                                  {measuring.warmup, WindowExtent::kRun, /*latency=*/false}, spool);
  std::optional<std::string> warning = coarseness_warning(summary, result.measurement.totals, settings);

  result.lines = {recording_line(recording, settings),
                  {"program", summary.describe_allocation()},
                  {"resolution", summary.describe_resolution()}};
  if (summary.exit_status != 0)
    result.lines.push_back({"caveat", fmt::format("the program ended with status {}", summary.exit_status)});
  if (warning) result.lines.push_back({"caveat", "the resolution is too coarse for these collections"});
  result.add_json = [&recording, settings, measuring, too_coarse = warning.has_value()](Json& document) {
    add_recording_keys(document, recording, settings);
    document["recording"]["too_coarse"] = too_coarse;
    document["warmup"] = measuring.warmup;
    document["window"] = name_of(measuring.window);
  };
  return {std::move(result), std::move(warning)};
}

Registered<Workload> replay_until_peak(const Recording& recording) {
  const auto make = [&recording](const WorkloadSetup& setup) {
    return std::make_unique<Copy>(setup.heap, recording, 0, recording.summary().allocated_at_peak);
  };
  return {.name = recording.path(), .make = make, .traits = {.heeds_work = true}};
}

TableLine recording_line(const Recording& recording, const WorkloadSettings& settings) {
  const std::string work = settings.work == 1 ? "" : fmt::format(", work {}", settings.work);
  return {"recording",
          fmt::format("{}{}, {}", recording.path(), work, counted(settings.mutators, "mutator"))};
}

void add_recording_keys(Json& document, const Recording& recording, const WorkloadSettings& settings) {
  document["workload"] = recording.path();
  document["work"] = settings.work;
  document["mutators"] = settings.mutators;
  Json& facts = document["recording"] = {{"file", recording.path()}, {"version", kFormatVersion}};
  facts.update(json_of(recording.summary()));
  facts["unlinked_share"] = recording.summary().unlinked_share();
}

}  // namespace gclab::bench::recording
