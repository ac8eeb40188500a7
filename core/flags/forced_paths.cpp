#include <algorithm>
#include <chrono>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/forced_flags.hpp>
#include <gclab/core/flags/forced_paths.hpp>
#include <gclab/core/os/simulator.hpp>

namespace gclab {
namespace {

constexpr std::array kPathNames{
    "scavenge",       "full_collection",     "promotion_failure", "evacuation_failure",
    "queue_overflow", "mark_stack_overflow", "commit_failure",    "zap"};

/// A window that threads pass often holds up a smaller share of them.
struct WindowKind {
  const char* name;
  unsigned one_in;
};
constexpr std::array<WindowKind, 12> kWindowKinds{{{"allocation", 256},
                                                   {"store", 4096},
                                                   {"pause_request", 2},
                                                   {"expansion", 2},
                                                   {"arrival", 3},
                                                   {"sharing", 16},
                                                   {"stealing", 8},
                                                   {"termination", 3},
                                                   {"forwarding", 1024},
                                                   {"compaction", 4},
                                                   {"card_taking", 16},
                                                   {"concurrent_step", 2}}};

/// So a window's delays grow as the root of its passes, and no run drags on for them.
constexpr std::uint64_t kDelaysBeforeThinning = 128;
constexpr std::uint64_t kLongestDelayMicroseconds = 200;

}  // namespace

ForcedPaths::ForcedPaths(const ForcedFlags& flags) : seed_{*flags.delay_seed} {
  static_assert(kPathNames.size() == kPaths && kWindowKinds.size() == kWindows);
  const auto set = [this](ForcedPath path, const Flag<bool>& on, unsigned period, unsigned collections = 1) {
    Tally& tally = paths_.at(static_cast<std::size_t>(path));
    tally.period = *on ? period : 0;
    tally.collections_period = collections;
  };
  set(ForcedPath::kScavenge, flags.scavenge, *flags.scavenge_interval);
  set(ForcedPath::kFullCollection, flags.full, *flags.full_interval);
  set(ForcedPath::kPromotionFailure, flags.promotion, *flags.promotion_count, *flags.promotion_interval);
  set(ForcedPath::kEvacuationFailure, flags.evacuation, *flags.evacuation_count, *flags.evacuation_interval);
  set(ForcedPath::kQueueOverflow, flags.queue, *flags.queue_interval);
  set(ForcedPath::kMarkStackOverflow, flags.mark_stack, *flags.mark_stack_interval);
  set(ForcedPath::kCommitFailure, flags.commit, *flags.commit_interval);
  set(ForcedPath::kZap, flags.zap, 1);
  open_windows(*flags.delays);
}

void ForcedPaths::open_windows(const std::string& names) {
  std::istringstream list{names};
  for (std::string name; std::getline(list, name, ',');) {
    std::vector<const char*> others;
    for (std::size_t index = 0; index < kWindows; ++index) {
      const WindowKind& kind = kWindowKinds.at(index);
      if (detail::equal_ignoring_case(name, kind.name) || detail::equal_ignoring_case(name, "all")) {
        windows_.at(index).period = kind.one_in;
      } else {
        others.push_back(kind.name);
      }
    }
    if (others.size() == kWindows) {
      throw ConfigError{fmt::format(R"(GCDelayWindows: there is no window "{}"; choose from all, {})", name,
                                    fmt::join(others, ", "))};
    }
  }
}

const ForcedPaths& ForcedPaths::none() {
  static const ForcedPaths kNone;
  return kNone;
}

bool ForcedPaths::count(const Tally& tally, unsigned chances) {
  const std::uint64_t before = tally.chances.fetch_add(chances, std::memory_order_relaxed);
  if (before / tally.period == (before + chances) / tally.period) return false;
  tally.taken.fetch_add(1, std::memory_order_relaxed);
  return true;
}

bool ForcedPaths::strikes_collection(ForcedPath path) const {
  const Tally& tally = of(path);
  return is_on(path) &&
         (tally.collections.fetch_add(1, std::memory_order_relaxed) + 1) % tally.collections_period == 0;
}

void ForcedPaths::hold_up(RaceWindow window) const {
  const Tally& tally = of(window);
  const std::array pass{static_cast<std::uint64_t>(window),
                        tally.chances.fetch_add(1, std::memory_order_relaxed)};
  const std::uint64_t random = XXH3_64bits_withSeed(pass.data(), sizeof pass, seed_);
  const std::uint64_t thinning = 1 + tally.taken.load(std::memory_order_relaxed) / kDelaysBeforeThinning;
  if (random % (tally.period * thinning) != 0) return;
  tally.taken.fetch_add(1, std::memory_order_relaxed);
  const std::uint64_t draw = (random >> 32) % (2 * kLongestDelayMicroseconds);
  if (detail::Simulator* const simulator = detail::Simulator::here()) {
    simulator->idle(static_cast<double>(draw < kLongestDelayMicroseconds ? draw + 1 : 1) / 1e6);
  } else if (draw < kLongestDelayMicroseconds) {
    std::this_thread::sleep_for(std::chrono::microseconds{draw + 1});
  } else {
    std::this_thread::yield();
  }
}

void ForcedPaths::overwrite(Span freed) {
  std::fill(freed.start.as<std::uint64_t>(), freed.end.as<std::uint64_t>(), 0xBAADBABE'BAADBABE);
}

std::map<std::string, std::uint64_t> ForcedPaths::counts() const {
  std::map<std::string, std::uint64_t> counts;
  const auto add = [&](const std::string& name, const Tally& tally) {
    if (tally.period != 0) counts[name] = tally.taken.load(std::memory_order_relaxed);
  };
  for (std::size_t index = 0; index < kPaths; ++index) add(kPathNames.at(index), paths_.at(index));
  for (std::size_t index = 0; index < kWindows; ++index)
    add(fmt::format("delay_{}", kWindowKinds.at(index).name), windows_.at(index));
  return counts;
}

}  // namespace gclab
