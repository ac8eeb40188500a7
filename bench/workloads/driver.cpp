#include <future>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench {
namespace {

using Shares = std::vector<std::unique_ptr<Workload>>;

constexpr int kDropRounds = 3;

std::future<void> start_mutator(Heap& heap, Workload& share) {
  try {
    return std::async(std::launch::async, [&heap, &share] {
      Mutator mutator{heap};
      share.run(mutator);
    });
  } catch (const std::system_error& error) {
    throw ConfigError{fmt::format("cannot start a mutator thread ({}); try fewer --mutators", error.what())};
  }
}

/// Passes on what a thread threw, once all have ended.
void run_shares(Mutator& main, const Shares& shares) {
  const BlockingRegion waiting{main};
  std::vector<std::future<void>> threads;
  for (const auto& share : shares) threads.push_back(start_mutator(main.heap(), *share));
  for (std::future<void>& thread : threads) thread.get();
}

std::uint64_t execute(Mutator& main, const Shares& shares) {
  run_shares(main, shares);

  for (int round = 0; round < kDropRounds; ++round) {
    for (const auto& share : shares) share->drop(main, round);
    main.collect(Collection::kFull);
  }

  std::uint64_t checksum = 0;
  for (const auto& share : shares) checksum += share->digest(main);
  return checksum;
}

void describe(RunResult& result, const std::string& name, const WorkloadSettings& settings) {
  result.lines.push_back(
      {"workload", fmt::format("{}, scale {}, {} mutator{}, seed {}", name, settings.scale, settings.mutators,
                               settings.mutators == 1 ? "" : "s", settings.seed)});
  result.add_json = [name, settings](Json& document) {
    document["workload"] = name;
    document["scale"] = settings.scale;
    document["mutators"] = settings.mutators;
    document["seed"] = settings.seed;
  };
}

}  // namespace

RunResult run_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings) {
  Mutator main{heap};
  Shares shares;
  for (int index = 0; index < settings.mutators; ++index) {
    shares.push_back(workload.make({heap, settings.scale, settings.seed, settings.mutators, index}));
  }

  RunResult result;
  Window window{heap};
  try {
    result.checksum = execute(main, shares);
  } catch (const OutOfMemory&) {
    result.outcome = Outcome::kOutOfMemory;
  }
  result.measurement = window.close();
  describe(result, workload.name, settings);
  return result;
}

}  // namespace gclab::bench
