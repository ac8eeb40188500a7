// The state of one sizing, and the rules that a collector's CollectorTraits::size applies to it:
//
//   void size(sizing::Plan& plan) {
//     sizing::size_whole_heap(plan);
//     plan.reserved.derive(2 * *plan.heap.maximum, "room to copy all of the heap");
//   }
//
// The collector is chosen before that, and the outcome is checked after it and becomes the HeapSizes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/sizing/collector_flags.hpp>
#include <gclab/collectors/hotspot/sizing/setting.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>
#include <gclab/core/flags/runtime_flags.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab::sizing {

/// A page of the card table covers this much heap.
inline constexpr Size kHeapGrain = 2 * kMiB;
inline constexpr Size kGenerationGrain = 64 * kKiB;

/// A pair that has a plug-in's part is built as a registered collector, and follows its rules.
struct Choice {
  bool has_plug_in_part() const { return name != built_as; }

  std::string name;
  std::string built_as;
  std::string young_name;
  std::string old_name;
  std::string reason;
  CollectorTraits traits;  ///< Of `built_as`. A rule may add to what it heeds and ignores.
};

struct Range {
  Setting minimum;
  Setting initial;
  Setting maximum;
};

struct Plan {
  bool jdk7() const { return all_flags.dialect() == Dialect::kJdk7; }
  bool parallel() const { return collector.traits.young == "PSScavenge"; }

  FlagSet& all_flags;  ///< Read one with stated(), and leave the outcome in it with publish().
  const CollectorFlags& collector_flags = all_flags.get<CollectorFlags>();
  const SizingFlags& flags = all_flags.get<SizingFlags>();
  const detail::EmbeddingFlags& embedding = all_flags.get<detail::EmbeddingFlags>();
  unsigned cpus;
  Bytes machine_memory;
  std::vector<std::string> warnings = all_flags.warnings();
  std::vector<std::string> unheeded = all_flags.unheeded();  ///< Arguments that have their warning.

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
  bool use_adaptive_size_policy = stated(flags.use_adaptive_size_policy);
  bool resizes_adaptively = false;

  Size grain = kGenerationGrain;
  /// The bounds to aim for. The generations may add up to something else.
  Range heap{
      flags.min_heap_size.request() ? Setting{flags.min_heap_size} : Setting{flags.xms.count, "given -Xms"},
      Setting{flags.initial_heap_size}, Setting{flags.max_heap_size}};
  Setting reserved;  ///< Zero, or more addresses than the largest heap needs.
  Range young;
  Range old;
  Range permanent;
  Setting eden_initial;
  Setting eden_max;
  Setting survivor_initial;
  Setting survivor_max;
  Setting region_size;
};

/// The default: the workers, and the bounds of the heap in steps of 2 MiB.
GCLAB_API void size_whole_heap(Plan& plan);
/// For a collector made of Generations, with no concurrent phase.
GCLAB_API void size_generational_heap(Plan& plan);

// Their steps, in HotSpot's order, which decides the refusal that a user sees.

/// `who` opens the refusal of ParallelGCThreads=0, in place of the collector's name.
GCLAB_API void count_workers(Plan& plan, std::string_view who = {});
/// The same by the rules of the young generation.
GCLAB_API void count_young_workers(Plan& plan);
/// The width of references, and the bounds that no flag gives. `guard` is what they cannot reach, at address
/// 0.
GCLAB_API void choose_heap_bounds(Plan& plan, Size guard = kHeapGrain);

/// Checks the bounds and rounds them. JDK 7's way also sizes a permanent generation.
GCLAB_API void settle_heap_jdk8(Plan& plan, Size heap_grain);
GCLAB_API void settle_heap_jdk7(Plan& plan, Size heap_grain);

/// With HotSpot's warning, if UseAdaptiveSizePolicy was asked for.
GCLAB_API void turn_off_adaptive_policy(Plan& plan, std::string_view culprit);
GCLAB_API void apply_young_defaults(Plan& plan);
GCLAB_API void size_generations(Plan& plan);
GCLAB_API void warn_of_new_size_above_maximum(Plan& plan);

/// Throws ConfigError: HotSpot's `message`, and on a second line the values that caused it.
[[noreturn]] GCLAB_API void refuse(std::string_view message, std::string_view cause);

}  // namespace gclab::sizing
