#include <fmt/format.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/conformance/cases.hpp>
#include <gclab/bench/conformance/scripts.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/flag_set.hpp>

namespace gclab::bench::conformance {
namespace {

std::vector<Case> all_cases() {
  const std::string eager_cycles =
      "-XX:CMSInitiatingOccupancyFraction=0 -XX:+UseCMSInitiatingOccupancyOnly "
      "-XX:InitiatingHeapOccupancyPercent=0 -XX:G1HeapWastePercent=0 -XX:LXRWastagePercent=0 "
      "-XX:ImmixDefragment=always -XX:ShenandoahGCHeuristics=aggressive";
  const std::string refills = "it allocates many times the size of its heap";
  const std::string recovers = "it must allocate again after the heap was full";
  // clang-format off
  return {
      {.name = "roots", .description = "Each root is all that holds its object",
       .script = hold_by_roots_alone, .heap = 8_MiB},
      {.name = "roots-threads", .description = "The same on 3 mutators",
       .script = hold_by_roots_alone, .heap = 8_MiB, .workers = 3, .mutators = 3, .wide = true},
      {.name = "graph", .description = "Random mutation with 32-bit references",
       .flags = "-Xmn1m -XX:MaxTenuringThreshold=2"},
      {.name = "graph-wide", .description = "Random mutation with 64-bit references, and one worker",
       .flags = "-Xmn1m", .workers = 1, .wide = true, .verify = true},
      {.name = "graph-based", .description = "References with a base; 32-byte alignment; no TLABs",
       .flags = "-Xmn2m -XX:HeapBaseMinAddress=160g -XX:ObjectAlignmentInBytes=32 -XX:-UseTLAB",
       .workers = 3, .verify = true},
      {.name = "old-to-young", .description = "Old objects are all that holds new ones",
       .script = store_into_old_objects, .flags = "-Xmn1m"},
      {.name = "old-to-young-wide", .description = "The same with 64-bit references",
       .script = store_into_old_objects, .flags = "-Xmn1m -XX:ParGCCardsPerStrideChunk=1",
       .workers = 4, .wide = true, .verify = true},
      {.name = "many-workers", .description = "16 workers with tiny buffers",
       .heap = 32_MiB, .flags = "-Xmn2m -XX:YoungPLABSize=16 -XX:OldPLABSize=8", .workers = 16, .verify = true},
      {.name = "delayed-workers", .description = "4 workers that come late, twice or not at all",
       .flags = "-Xmn2m", .workers = 4, .delays_workers = true},
      {.name = "delayed-tasks", .description = "The same for 7 workers that take one task at a time",
       .flags = "-Xmn2m -XX:GCExecutor=tasks -XX:+ParallelRefProcEnabled",
       .workers = 7, .wide = true, .verify = true, .delays_workers = true, .references = true},
      {.name = "schedules", .description = "48 simulated workers, in an order that the seed repeats",
       .flags = "-Xmn2m -XX:MaxTenuringThreshold=2 -XX:+ParallelRefProcEnabled",
       .workers = 48, .simulates = true, .references = true},
      {.name = "schedules-arrays", .description = "The same for 256, on arrays of megabytes",
       .script = fill_huge_arrays, .heap = 96_MiB, .flags = "-Xmn8m", .workers = 256, .wide = true, .simulates = true},
      {.name = "mutators", .description = "4 mutators, and one that stays blocked",
       .flags = "-Xmn2m", .mutators = 4},
      {.name = "many-mutators", .description = "12 mutators with references, and pauses on the VM thread",
       .heap = 32_MiB, .flags = "-Xmn4m -XX:+UseVMThread",
       .workers = 3, .mutators = 12, .wide = true, .verify = true, .references = true},
      {.name = "concurrent", .description = "2 mutators that race any concurrent marking",
       .flags = "-Xmn1m -XX:MaxTenuringThreshold=1 -XX:ConcGCThreads=2 " + eager_cycles,
       .mutators = 2, .hurries = true},
      {.name = "concurrent-moves", .description = "Old objects keep changing holders, to hide from a marker",
       .script = shuffle_old_objects, .flags = "-Xmn1m " + eager_cycles, .wide = true, .hurries = true,
       .needs_cycles = true},
      {.name = "tiny-heap", .description = "Random mutation in 4 MiB",
       .heap = 4_MiB, .flags = "-Xmn256k", .jdk7_flags = "-Xmn1536k",
       .verify = true, .references = true, .needs_reclamation = refills},
      {.name = "growing-heap", .description = "A heap that starts at 4 MiB and may grow to 32",
       .heap = 32_MiB, .flags = "-Xms4m", .wide = true},
      {.name = "resizing", .description = "Generations that an adaptive policy resizes, if there is one",
       .heap = 24_MiB,
       .flags = "-Xms4m -XX:+ForceAdaptiveSizePolicy -XX:+UseAdaptiveGCBoundary -XX:+UseNUMA "
                "-XX:+UseAdaptiveSizePolicyWithSystemGC",
       .mutators = 2, .verify = true},
      {.name = "permanent", .description = "Some objects are permanent, under jdk7",
       .flags = "-Xmn1m -XX:PermSize=1m -XX:MaxPermSize=8m " + eager_cycles,
       .verify = true, .references = true, .permanent = true},
      {.name = "permanent-swept", .description = "The same on 2 mutators that race any class unloading",
       .flags = "-Xmn1m -XX:PermSize=1m -XX:MaxPermSize=8m -XX:+CMSClassUnloadingEnabled " + eager_cycles,
       .mutators = 2, .wide = true, .permanent = true, .hurries = true},
      {.name = "huge-arrays", .description = "Arrays of megabytes, with new objects all over them",
       .script = fill_huge_arrays, .heap = 96_MiB, .flags = "-Xmn8m", .workers = 4},
      {.name = "huge-arrays-wide", .description = "The same with 64-bit references, and a larger eden",
       .script = fill_huge_arrays, .heap = 96_MiB, .flags = "-Xmn32m", .wide = true, .verify = true},
      {.name = "impossible-sizes", .description = "Arrays larger than the heap, and sizes that overflow",
       .script = ask_for_too_much, .verify = true},
      {.name = "deep-list", .description = "A list too long for a recursive trace",
       .script = grow_deep_list, .heap = 96_MiB, .flags = "-Xmn8m", .workers = 4},
      {.name = "references", .description = "Soft, weak and phantom references, ephemerons and finalization",
       .flags = "-Xmn1m -XX:MaxTenuringThreshold=3 -XX:InitiatingHeapOccupancyPercent=0", .references = true},
      {.name = "references-wide", .description = "The same with soft references that expire at once",
       .flags = "-Xmn1m -XX:SoftRefLRUPolicyMSPerMB=0 " + eager_cycles,
       .workers = 3, .wide = true, .verify = true, .references = true},
      {.name = "reference-lives", .description = "Each kind of reference, as its target lives and dies",
       .script = outlive_targets, .flags = "-XX:+ParallelRefProcEnabled", .workers = 3,
       .needs_reclamation = "it waits for references to be cleared"},
      {.name = "soft-references", .description = "Softly held data gives way before the heap runs out",
       .script = overfill_softly, .heap = 8_MiB, .verify = true,
       .needs_reclamation = "it waits for soft references to be cleared"},
      {.name = "critical-sections", .description = "Nothing moves while a critical section is open",
       .heap = 8_MiB, .flags = "-Xmn1m", .references = true, .critical_sections = true},
      {.name = "critical-threads", .description = "The same while 3 mutators allocate and collect",
       .flags = "-Xmn1m", .mutators = 3, .wide = true, .verify = true, .critical_sections = true},
      {.name = "immediates", .description = "Slots and roots hold odd words, some of which look like references",
       .flags = "-Xmn1m -XX:MaxTenuringThreshold=2", .wide = true, .references = true, .immediate_bits = 1},
      {.name = "immediates-cycles", .description = "The same with three bits, on 2 mutators that race any cycle",
       .flags = "-Xmn1m -XX:MaxTenuringThreshold=1 " + eager_cycles, .mutators = 2, .wide = true, .verify = true,
       .references = true, .immediate_bits = 7, .hurries = true},
      {.name = "pins", .description = "Pinned objects stay where they are, while collections go on",
       .heap = 8_MiB, .flags = "-Xmn1m " + eager_cycles, .mutators = 2, .verify = true, .references = true,
       .fixing = Fixing::kByPins},
      {.name = "conservative", .description = "Interior pointers on stacks and in ranges, among random words",
       .flags = "-Xmn1m " + eager_cycles, .verify = true, .references = true, .fixing = Fixing::kConservatively},
      {.name = "conservative-threads", .description = "The same on 3 mutators that race any cycle, with immediates",
       .heap = 32_MiB, .flags = "-Xmn1m " + eager_cycles, .mutators = 3, .wide = true, .references = true,
       .immediate_bits = 2, .fixing = Fixing::kConservatively, .hurries = true},
      {.name = "stray-words", .description = "Words that point at the dead, at free room or past an object find nothing",
       .script = point_at_nothing, .flags = "-Xmn1m", .verify = true, .fixing = Fixing::kConservatively,
       .needs_reclamation = "it waits for objects to die"},
      {.name = "crowded-heap", .description = "Random mutation that keeps filling the heap",
       .heap = 4_MiB, .flags = "-Xmn2m -XX:PromotedPadding=0",
       .workers = 3, .verify = true, .references = true, .overfills = true, .needs_reclamation = recovers},
      {.name = "out-of-memory", .description = "Runs out of memory, lets go and allocates again, many times",
       .script = exhaust_and_recover, .heap = 4_MiB, .overfills = true, .needs_reclamation = recovers},
      {.name = "out-of-memory-threads", .description = "The same on 3 mutators",
       .script = exhaust_and_recover, .heap = 4_MiB, .mutators = 3, .wide = true, .verify = true,
       .overfills = true, .needs_reclamation = recovers},
      {.name = "fixed-addresses", .description = "Nothing moves, though the heap is full and in pieces",
       .heap = 4_MiB, .wide = true, .overfills = true, .needs_reclamation = recovers,
       .only_for = Moves::kNever},
      {.name = "mid-cycle", .description = "Mutation, references and critical sections while objects move",
       .heap = 4_MiB, .flags = "-XX:-UseTLAB " + eager_cycles, .verify = true, .references = true,
       .critical_sections = true, .only_for = Moves::kConcurrently},
      {.name = "mid-cycle-threads", .description = "The same on 4 mutators that race to copy and to heal",
       .heap = 8_MiB, .flags = "-XX:-ResizeTLAB -XX:TLABSize=2k " + eager_cycles, .mutators = 4,
       .wide = true, .references = true, .critical_sections = true, .hurries = true,
       .only_for = Moves::kConcurrently},
  };
  // clang-format on
}

}  // namespace

std::vector<Case> cases_for(const CollectorTraits& collector) {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [&](const Case& test) {
    return (test.only_for && test.only_for != collector.moves) ||
           (test.fixing == Fixing::kByPins && !collector.can_pin()) ||
           (test.fixing == Fixing::kConservatively && !collector.takes_conservative_roots);
  });
  return cases;
}

Case find_case(const std::string& name) {
  std::vector<std::string> names;
  for (const Case& test : all_cases()) {
    if (test.name == name) return test;
    names.push_back(test.name);
  }
  throw ConfigError{
      fmt::format(R"(unknown case "{}"; {}--list lists them)", name, did_you_mean(name, names))};
}

std::vector<std::string> flags_of(const Case& test, bool reclaims, Dialect dialect) {
  constexpr Bytes kUnreclaimedHeap = 256_MiB;
  // The fraction starts the heap at its largest, as -Xms would, but still lets the user lower -Xmx.
  std::string flags = fmt::format(
      "-Xmx{}m -XX:InitialRAMFraction=1 -XX:ParallelGCThreads={} -XX:{}UseCompressedOops -XX:{}VerifyAfterGC "
      "{}",
      (reclaims ? test.heap : kUnreclaimedHeap) / 1_MiB, test.workers, test.wide ? '-' : '+',
      test.verify ? '+' : '-', test.flags);
  if (test.immediate_bits != 0) flags += fmt::format(" -XX:GCImmediateBits={}", test.immediate_bits);
  if (test.fixing == Fixing::kConservatively) flags += " -XX:+GCConservativeRoots";
  if (dialect == Dialect::kJdk7) flags += ' ' + test.jdk7_flags;
  if (!reclaims) flags += fmt::format(" -XX:-ResizeTLAB -XX:TLABSize={}", kFixedTlabSize.count);
  return split_flags(flags);
}

}  // namespace gclab::bench::conformance
