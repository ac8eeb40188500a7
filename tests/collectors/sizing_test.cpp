// What the cases recorded from real JVMs cannot show: gclab's own additions, and what holds for any flags.
#include <algorithm>
#include <array>
#include <random>
#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>
#include <gclab/plugin.hpp>

#include "support/sound_sizes.hpp"

namespace gclab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr Machine kServer{8, 16_GiB};

const Registry& known() {
  static const Registry registry = [] {
    Registry all = builtin_collectors();
    for (const char* name : {"SemiSpace", "plug-in", "C++"}) all.add_factory<Collector>(name, "", nullptr);
    all.add_factory<Collector>("roomy", "", nullptr,
                               {.size =
                                    [](sizing::Plan& plan) {
                                      size_whole_heap(plan);
                                      plan.reserved.derive(2 * *plan.heap.maximum, "twice the heap");
                                      plan.concurrent_workers.derive(3, "as it likes");
                                    },
                                .heeds = {"NewSize", "Adaptive sizing"},
                                .ignores = {"GCTimeRatio", "Workers"}});
    all.add_factory<Collector>("loner", "", nullptr, {.ignores = {"ParallelGCThreads"}});
    all.add_factory<Collector>("generational-loner", "", nullptr,
                               {.size = sizing::size_generational_heap, .ignores = {"ParallelGCThreads"}});
    all.add_factory<Collector>("lazy", "", nullptr, {.size = [](sizing::Plan&) {}});
    all.add_factory<Collector>("misspelt", "", nullptr, {.heeds = {"NewSise"}});
    all.add_factory<Young>("Nursery", "", nullptr);
    all.add_factory<Old>("Attic", "", nullptr);
    return all;
  }();
  return registry;
}

FlagSet parsed(std::string_view line, Dialect dialect = Dialect::kJdk8) {
  FlagSet flags = known().flags(dialect);
  flags.parse(split_flags(line));
  return flags;
}

HeapSizes sized(std::string_view line, Dialect dialect = Dialect::kJdk8, Machine machine = kServer) {
  FlagSet flags = parsed(line, dialect);
  return size_heap(known(), flags, machine);
}

std::string refusal(std::string_view line, Dialect dialect = Dialect::kJdk8) {
  try {
    sized(line, dialect);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "accepted";
}

std::string reason_for(const HeapSizes& sizes, std::string_view value) {
  const auto origin = std::ranges::find(sizes.origins, value, &SizeOrigin::value);
  return origin == sizes.origins.end() ? "" : origin->reason;
}

TEST(Sizing, FollowsTheMachineWhereNoFlagSays) {
  const HeapSizes large = sized("-XX:-UseCompressedOops", Dialect::kJdk8, {72, 512_GiB});
  EXPECT_EQ(large.collector, "parallel");
  EXPECT_EQ(large.parallel_gc_threads, 48U);
  EXPECT_EQ(large.heap.maximum, 32_GiB);

  const HeapSizes small = sized("", Dialect::kJdk8, {1, 1_GiB});
  EXPECT_EQ(small.collector, "serial");
  EXPECT_EQ(small.heap.maximum, 256_MiB);
}

TEST(Sizing, TakesACollectorByNameOrAsAPairInAnyCase) {
  EXPECT_EQ(sized("-XX:GCCollector=CMS").young.maximum, sized("-XX:+UseConcMarkSweepGC").young.maximum);
  EXPECT_EQ(sized("-XX:GCCollector=defnew+cms").collector, "DefNew+CMS");
  EXPECT_EQ(sized("-XX:GCCollector=PSScavenge+PSMarkSweep").collector, "parallel-serial-old");
  EXPECT_EQ(sized("-XX:GCCollector=cms -XX:+UseParNewGC").collector, "cms");
}

TEST(Sizing, RefusesANameThatContradictsASwitch) {
  EXPECT_THAT(refusal("-XX:GCCollector=serial -XX:+UseG1GC"), HasSubstr("contradicts -XX:+UseG1GC"));
  EXPECT_THAT(refusal("-XX:GCCollector=parallel -XX:-UseParallelOldGC"), StartsWith("Conflicting collector"));
  EXPECT_THAT(refusal("-XX:GCCollector=semispace -XX:+UseSerialGC"), StartsWith("Conflicting collector"));
}

TEST(Sizing, GivesAPlugInItsHeapBoundsAndWorkers) {
  const HeapSizes sizes = sized("-XX:GCCollector=SemiSpace -Xms33m -Xmx64m");
  EXPECT_EQ(sizes.collector, "SemiSpace");
  EXPECT_EQ(sizes.young_name, "");
  EXPECT_EQ(sizes.heap.initial, 34_MiB);
  EXPECT_EQ(sizes.heap.maximum, 64_MiB);
  EXPECT_EQ(sizes.parallel_gc_threads, 8U);
}

TEST(Sizing, LetsACollectorReserveMoreThanItsHeapAndCountItsThreads) {
  const HeapSizes sizes = sized("-XX:GCCollector=roomy -Xmx64m");
  EXPECT_EQ(sizes.heap.maximum, 64_MiB);
  EXPECT_EQ(sizes.reserved, 128_MiB);
  EXPECT_EQ(sizes.conc_gc_threads, 3U);
  EXPECT_EQ(reason_for(sizes, "heap_reserved"), "twice the heap");
  EXPECT_FALSE(sized("-XX:GCCollector=roomy -Xmx20g").compressed_refs);

  const HeapContext heap{known(), {.flags = split_flags("-XX:GCCollector=roomy -Xmx64m")}};
  EXPECT_EQ(heap.memory.reserved().size(), 128_MiB);
}

TEST(Sizing, NamesTheCollectorWhoseTraitsAreWrong) {
  EXPECT_THAT(refusal("-XX:GCCollector=lazy"), StartsWith(R"(The collector "lazy" sized its heap wrongly)"));
  EXPECT_THAT(refusal("-XX:GCCollector=misspelt"), HasSubstr(R"("misspelt" name "NewSise")"));
}

TEST(Sizing, NotesAFlagUnderACollectorThatDoesNotHeedItAndUnderNoOther) {
  for (const auto& [flag, deaf, heeding] : std::vector<std::array<std::string, 3>>{
           {"-XX:CMSInitiatingOccupancyFraction=70", "parallel", "Nursery+CMS"},
           {"-XX:G1HeapRegionSize=2m", "parallel", "g1"},
           {"-XX:ParallelGCThreads=2", "serial", "DefNew+CMS"},
           {"-XX:GCStealPolicy=random", "serial", "DefNew+Attic"},
           {"-XX:ConcGCThreads=2", "parallel", "g1"},
           {"-Xmn8m", "plug-in", "roomy"},
           {"-XX:SurvivorRatio=4", "plug-in", "g1"},
           {"-XX:PretenureSizeThreshold=1m", "parallel", "cms"},
           {"-XX:MarkSweepDeadRatio=0", "cms", "serial"},
           {"-XX:MaxGCPauseMillis=10", "cms", "roomy"},
           {"-XX:GCTimeRatio=9", "roomy", "parallel"},
           {"-XX:ConcGCThreads=1", "plug-in", "g1"},
           {"-XX:+G1EvacuationFailureALot", "plug-in", "g1"},
           {"-XX:+ExplicitGCInvokesConcurrent", "plug-in", "g1"},
           {"-XX:+ExplicitGCInvokesConcurrent", "ParNew+Attic", "cms"}}) {
    const HeapSizes sizes = sized(fmt::format("{} -XX:GCCollector={}", flag, deaf));
    EXPECT_THAT(sizes.warnings,
                ElementsAre(StartsWith(fmt::format(R"({} has no effect: the collector "{}")", flag, deaf))));
    EXPECT_THAT(sizes.unheeded, ElementsAre(flag));
    EXPECT_THAT(sized(fmt::format("{} -XX:GCCollector={}", flag, heeding)).warnings, IsEmpty());
  }
}

TEST(Sizing, GivesNoWorkersToACollectorThatIgnoresTheirNumberHoweverItIsSized) {
  for (const std::string name : {"loner", "generational-loner"})
    EXPECT_EQ(sized("-XX:ParallelGCThreads=3 -XX:GCCollector=" + name).parallel_gc_threads, 0U) << name;
}

TEST(Sizing, SizesAPlugInsPartAsTheUsualPartnerOfTheOther) {
  for (const auto& [pair, host] :
       std::map<std::string, std::string>{{"Nursery+Tenured", "parnew"},
                                          {"Nursery+ParallelCompact", "parallel"},
                                          {"Nursery+PSMarkSweep", "parallel-serial-old"},
                                          {"Nursery+CMS", "cms"},
                                          {"DefNew+Attic", "serial"},
                                          {"ParNew+Attic", "parnew"},
                                          {"PSScavenge+Attic", "parallel"},
                                          {"Nursery+Attic", "parnew"}}) {
    const HeapSizes sizes = sized("-XX:GCCollector=" + pair);
    EXPECT_EQ(sizes.collector, pair);
    EXPECT_EQ(sizes.young_name + "+" + sizes.old_name, pair);
    EXPECT_EQ(sizes.built_as, host);
    EXPECT_EQ(sizes.eden_max, sized("-XX:GCCollector=" + host).eden_max) << pair;
    EXPECT_EQ(sizes.parallel_gc_threads, 8U) << pair;
  }
  EXPECT_EQ(sized("-XX:GCCollector=nursery+tenured").collector, "Nursery+Tenured");
}

TEST(Sizing, RefusesAPairThatHotSpotLacksOrWhosePartIsUnknown) {
  EXPECT_THAT(refusal("-XX:GCCollector=PSScavenge+CMS"), StartsWith("PSScavenge does not pair with CMS"));
  EXPECT_THAT(refusal("-XX:GCCollector=Nursry+CMS"),
              HasSubstr(R"(no young generation "Nursry"; did you mean)"));
  EXPECT_THAT(refusal("-XX:GCCollector=Nursery+"), HasSubstr(R"(no old generation "")"));
}

TEST(Sizing, LeavesFinalValuesInTheFlags) {
  FlagSet flags = parsed("-XX:+UseConcMarkSweepGC -XX:MaxTenuringThreshold=0 -XX:NewRatio=3");
  size_heap(known(), flags, kServer);
  const auto& sizing = flags.get<SizingFlags>();
  EXPECT_EQ(*sizing.survivor_ratio, 1024U);
  EXPECT_EQ(sizing.survivor_ratio.origin(), FlagOrigin::kDerived);
  EXPECT_FALSE(*sizing.use_adaptive_size_policy);
  EXPECT_TRUE(sizing.new_ratio.given());
}

TEST(Sizing, IgnoresWhatAnEarlierCallDerived) {
  FlagSet flags = parsed("-Xms99m");
  size_heap(known(), flags, {1, 1_GiB});
  const HeapSizes second = size_heap(known(), flags, kServer);
  EXPECT_EQ(second.collector, "parallel");
  EXPECT_EQ(second.eden_max, sized("-Xms99m").eden_max);
}

TEST(Sizing, SaysWhereEachValueCameFrom) {
  const HeapSizes sizes = sized("-XX:+UseConcMarkSweepGC -Xmx4095m");
  EXPECT_EQ(reason_for(sizes, "heap_max"), "given MaxHeapSize, rounded up to 2m");
  EXPECT_THAT(reason_for(sizes, "heap_initial"), HasSubstr("InitialRAMFraction"));
  EXPECT_THAT(reason_for(sizes, "young_max"), HasSubstr("CMSYoungGenPerWorker"));
}

TEST(Sizing, AlignsParallelToHugePagesIfTheHeapHoldsEnough) {
  EXPECT_EQ(sized("-XX:+UseTransparentHugePages -Xms64m -Xmx64m").young.maximum, 20_MiB);
  EXPECT_EQ(sized("-Xms64m -Xmx64m").young.maximum, 21_MiB);
  EXPECT_EQ(sized("-XX:+UseTransparentHugePages -Xms8m -Xmx8m").alignment, 512_KiB);
}

TEST(Sizing, RefusesWhatMakesHotSpotWrapRound) {
  EXPECT_THAT(refusal("-Xms512m -Xmx1g -XX:OldSize=900m", Dialect::kJdk7), StartsWith("OldSize conflicts"));
  EXPECT_THAT(refusal("-Xms21m -Xmx21m -XX:NewSize=28m -XX:MaxNewSize=1m"), StartsWith("NewSize conflicts"));
  EXPECT_THAT(refusal("-Xms513m -XX:InitialHeapSize=65m -Xmx1g"),
              StartsWith("Incompatible minimum and initial"));
}

TEST(Sizing, WidensReferencesIfAnotherFlagRaisesTheHeapPastTheirReach) {
  EXPECT_FALSE(sized("-XX:NewSize=40g").compressed_refs);
  EXPECT_FALSE(sized("-XX:OldSize=40g").compressed_refs);
  EXPECT_FALSE(sized("-Xms50g", Dialect::kJdk7).compressed_refs);
  EXPECT_FALSE(sized("-Xmx31g -XX:PermSize=2g", Dialect::kJdk7).compressed_refs);
  EXPECT_THAT(sized("-XX:NewSize=40g -XX:+UseCompressedOops").warnings, Contains(HasSubstr("too large for")));
  EXPECT_TRUE(sized("-XX:NewSize=31g").compressed_refs);
}

TEST(Sizing, RefusesWhatIsPastItsLimits) {
  EXPECT_EQ(sized("-Xmx4t").heap.maximum, 4096_GiB);
  EXPECT_THAT(refusal("-Xmx5t"), HasSubstr("at most 4t"));
  EXPECT_THAT(refusal("-Xmx18446744073709551615"), HasSubstr("at most 4t"));
  EXPECT_THAT(refusal("-XX:ParallelGCThreads=1025"), HasSubstr("at most 1024"));
}

/// Sizes from a byte to the largest that parses, most of them plausible.
std::string random_flag_line(std::mt19937_64& random) {
  constexpr std::array kCollectors{"serial", "parnew",     "parallel", "parallel-serial-old",
                                   "cms",    "DefNew+CMS", "g1",       "shenandoah",
                                   "immix",  "lxr",        "plug-in"};
  std::string line = fmt::format("-XX:GCCollector={}", kCollectors.at(random() % kCollectors.size()));
  for (const char* flag :
       {"-Xms", "-Xmx", "-Xmn", "-XX:NewSize=", "-XX:MaxNewSize=", "-XX:OldSize=", "-XX:InitialHeapSize=",
        "-XX:MaxRAM=", "-XX:CMSYoungGenPerWorker=", "-XX:PermSize=", "-XX:MaxPermSize=",
        "-XX:G1HeapRegionSize=", "-XX:ShenandoahRegionSize=", "-XX:InitialSurvivorRatio="}) {
    if (random() % 4 != 0) continue;
    const std::uint64_t dropped_bits = random() % 8 == 0 ? random() % 64 : 32 + random() % 12;
    const std::uint64_t size = random() >> dropped_bits;
    line += fmt::format(" {}{}", flag, random() % 2 == 0 ? size : align_down(Bytes{size}, 1_MiB).count);
  }
  for (const char* flag : {"NewRatio", "SurvivorRatio", "MinSurvivorRatio", "ParallelGCThreads"}) {
    if (random() % 4 == 0) line += fmt::format(" -XX:{}={}", flag, random() % 12);
  }
  for (const char* flag : {"+UseTransparentHugePages", "+ForceAdaptiveSizePolicy", "-UseAdaptiveSizePolicy",
                           "-UseCompressedOops", "ObjectAlignmentInBytes=64", "MaxRAMFraction=1"}) {
    if (random() % 4 == 0) line += fmt::format(" -XX:{}", flag);
  }
  return line;
}

TEST(Sizing, YieldsASoundGeometryOrRefusesWhateverTheFlags) {
  constexpr int kLines = 6000;
  std::mt19937_64 random{1};  // NOLINT(cert-msc51-cpp): the same lines in every run.
  int accepted = 0;
  for (int i = 0; i < kLines && !HasFailure(); ++i) {
    const Dialect dialect = i % 2 == 0 ? Dialect::kJdk8 : Dialect::kJdk7;
    const std::string line = random_flag_line(random);
    const Machine machine{1U << random() % 9, 256_MiB * (1 + random() % 1000)};
    SCOPED_TRACE(fmt::format("{} on {} CPUs and {} bytes: {}", name_of(dialect), machine.cpus,
                             machine.memory.count, line));
    try {
      EXPECT_EQ(test::flaw_in(sized(line, dialect, machine)), "");
      ++accepted;
    } catch (const ConfigError& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
  EXPECT_GT(accepted, kLines / 3);
}

TEST(Sizing, NamesWhatIsWrongWithARatioOrAMachine) {
  EXPECT_EQ(refusal("-XX:MinHeapFreeRatio=101"), "MinHeapFreeRatio must have a value between 0 and 100");
  EXPECT_EQ(refusal("-XX:NewRatio=-x", Dialect::kJdk7), "Improperly specified VM option 'NewRatio=-x'");
  EXPECT_THROW(sized("", Dialect::kJdk8, {0, 1_GiB}), ConfigError);
}

TEST(Sizing, WarnsOfAGoalThatParallelIsToldNotToPursue) {
  EXPECT_THAT(sized("-XX:-UseAdaptiveSizePolicy -XX:GCTimeRatio=9").warnings,
              Contains(HasSubstr("needs -XX:+UseAdaptiveSizePolicy")));
}

TEST(Sizing, FallsBackToSerialUnderJdk7OnlyForBuiltInParts) {
  EXPECT_EQ(sized("-XX:-UseParallelGC", Dialect::kJdk7).collector, "serial");
  EXPECT_EQ(sized("-XX:GCCollector=ParNew+Attic", Dialect::kJdk7, {1, 1_GiB}).young_name, "ParNew");
  EXPECT_THAT(refusal("-XX:GCCollector=ParNew+Attic -XX:ParallelGCThreads=0"),
              StartsWith(R"(The collector "ParNew+Attic")"));
}

TEST(Sizing, TakesAWholeCollectorWhoseNameLooksLikeAPair) {
  EXPECT_EQ(sized("-XX:GCCollector=c++").collector, "C++");
}

}  // namespace
}  // namespace gclab
