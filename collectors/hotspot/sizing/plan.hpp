// The state of one sizing, and the rules that advance it. size_heap() applies them in the order below.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/sizing/collector_flags.hpp>
#include <gclab/collectors/hotspot/sizing/setting.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>

namespace gclab::sizing {

/// A page of the card table covers this much heap.
inline constexpr Size kHeapGrain = 2 * kMiB;
inline constexpr Size kGenerationGrain = 64 * kKiB;
inline constexpr Size kParallelGrain = 512 * kKiB;
inline constexpr Size kHugePage = 2 * kMiB;
/// Eden and two survivors take a grain each.
inline constexpr Size kYoungSpaces = 3;

enum class Young { kDefNew, kParNew, kPsScavenge, kG1, kPlugIn };
enum class Old { kTenured, kPsMarkSweep, kParallelCompact, kCms, kG1, kPlugIn };

std::string_view name_of(Young young);
std::string_view name_of(Old old);

/// A pair that has a plug-in's part follows the rules of the built-in pair that `young` and `old` name.
struct Choice {
  bool has_plug_in_part() const { return name != built_as; }

  std::string name;
  std::string built_as;
  std::string young_name;
  std::string old_name;
  Young young = Young::kPlugIn;
  Old old = Old::kPlugIn;
  std::string reason;
};

struct Range {
  Setting minimum;
  Setting initial;
  Setting maximum;
};

struct Plan {
  bool jdk7() const { return dialect == Dialect::kJdk7; }
  bool parallel() const { return collector.young == Young::kPsScavenge; }
  bool generational() const { return collector.young != Young::kG1 && collector.young != Young::kPlugIn; }
  bool resizes_adaptively() const {
    return parallel() ? adaptive : generational() && stated(flags.force_adaptive_size_policy);
  }

  const Registry& registry;
  const CollectorFlags& collector_flags;
  const SizingFlags& flags;
  Dialect dialect;
  Machine machine;
  bool huge_pages;
  std::vector<std::string> warnings;

  Choice collector;
  Setting workers{collector_flags.parallel_gc_threads};
  Setting concurrent_workers{collector_flags.conc_gc_threads};
  Setting compressed_refs{flags.use_compressed_oops};

  // Flags that the rules adjust on the way.
  Setting new_size{flags.new_size};
  Setting max_new_size{flags.max_new_size};
  Setting old_size{flags.old_size};
  Setting new_ratio{flags.new_ratio};
  Setting survivor_ratio{flags.survivor_ratio};
  Setting initial_survivor_ratio{flags.initial_survivor_ratio};
  Setting min_survivor_ratio{flags.min_survivor_ratio};
  Setting max_tenuring_threshold{flags.max_tenuring_threshold};
  Setting min_heap_free_ratio{flags.min_heap_free_ratio};
  Setting max_heap_free_ratio{flags.max_heap_free_ratio};
  bool adaptive = stated(flags.use_adaptive_size_policy);

  Size grain = kGenerationGrain;
  /// The bounds to aim for. The generations may add up to something else.
  Range heap{{flags.min_heap_size.count, "given -Xms"},
             Setting{flags.initial_heap_size},
             Setting{flags.max_heap_size}};
  Range young;
  Range old;
  Range permanent;
  Setting eden_initial;
  Setting eden_max;
  Setting survivor_initial;
  Setting survivor_max;
  Setting region_size;
};

/// Throws ConfigError: HotSpot's `message`, and on a second line the values that caused it.
[[noreturn]] void refuse(std::string_view message, std::string_view cause);
/// Such as "NewSize is 64m (given NewSize)", for the cause of a refusal.
std::string describe(std::string_view what, const Setting& size);

// collector_choice.cpp
Choice choose_collector(const Plan& plan);
void publish_choice(const Choice& choice, CollectorFlags& flags);

// threads.cpp
void count_workers(Plan& plan);
void count_concurrent_workers(Plan& plan);

// heap_bounds.cpp
void choose_reference_width(Plan& plan);
void choose_heap_bounds(Plan& plan);
void confirm_reference_width(Plan& plan);  ///< Once the generations are sized.

// collector_defaults.cpp
void apply_collector_defaults(Plan& plan);

// jdk8.cpp and jdk7.cpp, with what they share in generations.hpp
void settle_heap_jdk8(Plan& plan, Size heap_grain);
void size_generations_jdk8(Plan& plan);
void size_permanent_jdk7(Plan& plan, Size heap_grain);
void settle_heap_jdk7(Plan& plan);
void size_generations_jdk7(Plan& plan);

// spaces.cpp
void size_spaces(Plan& plan);
void size_regions(Plan& plan);

/// Leaves the flag alone if it has the value already, so that it still counts as given or default.
template <class T>
void publish(Flag<T>& flag, Size value) {
  if (*flag != static_cast<T>(value)) flag.derive(static_cast<T>(value));
}

}  // namespace gclab::sizing
