// Makes a heap's rare paths common, as ForcedFlags ask, and counts how often each ran. Any thread.
//
// Invariant: nothing here orders one thread with another, so it hides no race from ThreadSanitizer. With the
// flags off each call is one test, and none is on a path that runs for every object.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {

struct ForcedFlags;

enum class ForcedPath : std::uint8_t {
  kScavenge,
  kFullCollection,
  kPromotionFailure,
  kEvacuationFailure,
  kQueueOverflow,
  kMarkStackOverflow,
  kCommitFailure,
  kZap,
};

/// A gap between two steps of a thread, in which another may come first. docs/internals/testing.md has them.
enum class RaceWindow : std::uint8_t {
  kAllocation,
  kStore,
  kPauseRequest,
  kExpansion,
  kArrival,
  kSharing,
  kStealing,
  kTermination,
  kForwarding,
  kCompaction,
  kCardTaking,
  kConcurrentStep,
};

class GCLAB_API ForcedPaths {
 public:
  static const ForcedPaths& none();

  bool is_on(ForcedPath path) const { return of(path).period != 0; }
  /// Counts so many more chances to take the path. True if it must be taken now.
  bool is_due(ForcedPath path, unsigned chances = 1) const { return is_on(path) && count(of(path), chances); }
  /// Once in each collection, for the failures that only some collections have.
  bool strikes_collection(ForcedPath path) const;

  bool delays(RaceWindow window) const { return of(window).period != 0; }
  /// Now and then, yields or sleeps for up to a fifth of a millisecond.
  void delay(RaceWindow window) const {
    if (delays(window)) [[unlikely]]
      hold_up(window);
  }

  /// For what is freed in the midst of a space. The heap itself zaps all else that a collection frees.
  void zap(Span freed) const {
    if (is_due(ForcedPath::kZap)) [[unlikely]]
      overwrite(freed);
  }
  bool zaps() const { return is_on(ForcedPath::kZap); }

 private:
  friend class Heap;
  friend struct HeapContext;

  static constexpr std::size_t kPaths = static_cast<std::size_t>(ForcedPath::kZap) + 1;
  static constexpr std::size_t kWindows = static_cast<std::size_t>(RaceWindow::kConcurrentStep) + 1;

  struct Tally {
    unsigned period = 0;  ///< In chances. Zero is off.
    unsigned collections_period = 1;
    mutable std::atomic<std::uint64_t> chances{0};
    mutable std::atomic<std::uint64_t> collections{0};
    mutable std::atomic<std::uint64_t> taken{0};
  };

  ForcedPaths() = default;
  /// Throws ConfigError.
  explicit ForcedPaths(const ForcedFlags& flags);

  /// By name, for each path and window that is on.
  std::map<std::string, std::uint64_t> counts() const;

  const Tally& of(ForcedPath path) const { return paths_[static_cast<std::size_t>(path)]; }
  const Tally& of(RaceWindow window) const { return windows_[static_cast<std::size_t>(window)]; }
  void open_windows(const std::string& names);
  static bool count(const Tally& tally, unsigned chances);
  void hold_up(RaceWindow window) const;
  static void overwrite(Span freed);

  std::array<Tally, kPaths> paths_;
  std::array<Tally, kWindows> windows_;
  std::uint64_t seed_ = 0;
};

}  // namespace gclab
