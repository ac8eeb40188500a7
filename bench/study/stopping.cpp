#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/stopping.hpp>

namespace gclab::bench::study {
namespace {

/// Fewer samples agree too often by chance.
constexpr std::size_t kFewestForPrecision = 5;

/// Student's t, two-sided at 95%, by its series in 1/degrees. From 4 degrees it is right to 0.2%.
double student_t(double degrees) { return 1.96 + (2.3723 + (2.8225 + 2.5558 / degrees) / degrees) / degrees; }

/// Half the width of the interval, over the mean.
double precision_of(const std::vector<double>& samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::reduce(samples.begin(), samples.end()) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return mean > 0 ? student_t(count - 1) * std::sqrt(squares / (count - 1) / count) / mean : 0;
}

struct SoFar {
  double seconds = 0;
  std::size_t samples = 0;  ///< Of the cell that has the fewest.
  double precision = 0;     ///< Of the least precise cell, once each has enough samples.
  bool is_predicted = false;
};

/// A cell with a failure has no mean, and so no precision to wait for. Predictions are waited for only if
/// nothing is measured.
SoFar read_so_far(const Folder& folder) {
  SoFar so_far{.samples = folder.rounds()};
  std::map<std::size_t, std::vector<double>> times;
  std::vector<std::size_t> failed;
  std::set<std::size_t> predicted;
  folder.for_each_record([&](const Turn& turn, const Json& record) {
    so_far.seconds += record.value("seconds", 0.0);
    std::vector<double>& samples = times[turn.cell];
    if (record.value("prediction", false)) predicted.insert(turn.cell);
    if (record["outcome"] != "ok") {
      failed.push_back(turn.cell);
    } else if (folder.is_of_this_build(record) && record.contains("wall_seconds")) {
      samples.push_back(record["wall_seconds"]);
    }
  });
  so_far.is_predicted = predicted.size() == times.size();
  if (!so_far.is_predicted)
    std::erase_if(times, [&](const auto& cell) { return predicted.contains(cell.first); });
  for (const std::size_t cell : failed) times.erase(cell);
  for (const auto& [cell, samples] : times) {
    so_far.samples = std::min(so_far.samples, samples.size());
    if (samples.size() >= kFewestForPrecision)
      so_far.precision = std::max(so_far.precision, precision_of(samples));
  }
  return so_far;
}

}  // namespace

Outlook outlook_for(const Folder& folder, const Study& study) {
  const SoFar so_far = read_so_far(folder);
  const auto rounds = static_cast<double>(folder.rounds());
  const bool has_precision = so_far.samples >= kFewestForPrecision;
  Outlook outlook{.account = fmt::format("{} took {}", counted(folder.rounds(), "round"),
                                         spell_duration(so_far.seconds))};
  if (has_precision)
    outlook.account += fmt::format(", and each cell's {} wall time is known to {:.1f}% or better",
                                   so_far.is_predicted ? "predicted" : "measured", 100 * so_far.precision);

  // Each estimate is rough, so a step goes half the way to the nearest.
  double more = study.invocations - rounds;
  const auto limit = [&](const char* key, double room) {
    if (room < 1 && outlook.stopped == nullptr) outlook.stopped = key;
    more = std::min(more, room);
  };
  if (study.precision && has_precision) {
    const double needed =
        static_cast<double>(so_far.samples) * std::pow(so_far.precision / *study.precision, 2);
    limit("precision", std::min(rounds, std::ceil((needed - static_cast<double>(so_far.samples)) / 2)));
  } else if (study.precision) {
    limit("precision", static_cast<double>(kFewestForPrecision - so_far.samples));
  }
  if (study.budget)
    limit("budget", std::ceil(std::floor(*study.budget * rounds / so_far.seconds - rounds) / 2));
  limit("invocations", study.invocations - rounds);
  if (outlook.stopped == nullptr) outlook.more_rounds = static_cast<std::size_t>(more);
  return outlook;
}

}  // namespace gclab::bench::study
