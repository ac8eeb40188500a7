#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <thread>

#include <nlohmann/json.hpp>

#include <gclab/bench/study/load_meter.hpp>

namespace gclab::bench::study {
namespace {

struct Load {
  double average = 0;  ///< Over a minute.
  int runnable = 0;    ///< Threads, at this instant, with the one that asks.
};

std::optional<Load> read_load() {
  Load load;
  double longer_average = 0;
  std::ifstream file{"/proc/loadavg"};
  if (file >> load.average >> longer_average >> longer_average >> load.runnable) return load;
  return std::nullopt;
}

}  // namespace

LoadMeter::LoadMeter() {
  constexpr int kSamples = 10;
  double sum = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    if (const auto load = read_load()) sum += load->average - std::max(0, load->runnable - 1);
    std::this_thread::sleep_for(std::chrono::milliseconds{3});
  }
  leftover_ = std::max(0.0, sum / kSamples);
}

Json LoadMeter::reading() const {
  const std::optional<Load> load = read_load();
  const std::chrono::duration<double, std::ratio<60>> minutes = std::chrono::steady_clock::now() - start_;
  return {{"load_average", load ? Json(load->average) : Json()},
          {"leftover_load",
           load ? Json(std::min(load->average, leftover_ * std::exp(-minutes.count()))) : Json()}};
}

}  // namespace gclab::bench::study
