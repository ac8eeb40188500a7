// The path of the hardware counters, tried with the kernel's software events, which need no PMU.
#include <linux/perf_event.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <sys/resource.h>

#include <gclab/bench/run/run_result.hpp>
#include <gclab/core/os/libc.hpp>

#include "support/probe.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using bench::CountedEvent;
using testing::HasSubstr;
using testing::StartsWith;

constexpr CountedEvent kFaults{"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS};
constexpr CountedEvent kTaskClock{"task_clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};
constexpr CountedEvent kNoSuchEvent{"no_such_event", PERF_TYPE_SOFTWARE, 0xffff};
constexpr std::array kSoftwareEvents{kFaults, kTaskClock};

/// Far more than all else in one of these tests comes to.
constexpr std::uint64_t kBurst = 4096;

void make_faults(std::uint64_t count = kBurst) {
  const auto size = static_cast<std::size_t>(getpagesize());
  void* const page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  while (count-- > 0) {
    *static_cast<volatile char*>(page) = 1;
    madvise(page, size, MADV_DONTNEED);
  }
  munmap(page, size);
}

bench::EventCount::Sides sides_of(const bench::HardwareCounts& counts, std::size_t event) {
  EXPECT_TRUE(counts.events.at(event).sides) << counts.refusal;
  return counts.events.at(event).sides.value_or(bench::EventCount::Sides{});
}

/// Those of the mutators and of the collector.
using Bursts = std::pair<std::uint64_t, std::uint64_t>;

Bursts bursts_in(const bench::Measurement& measurement) {
  const auto [mutator, gc] = sides_of(measurement.hardware, 0);
  return {mutator / kBurst, gc / kBurst};
}

/// Not all descriptors: UndefinedBehaviorSanitizer opens a pipe for a moment, on any thread.
std::ptrdiff_t counter_descriptors() {
  return std::ranges::count_if(std::filesystem::directory_iterator{"/proc/self/fd"}, [](const auto& entry) {
    std::error_code closed;
    return std::filesystem::read_symlink(entry, closed) == "anon_inode:[perf_event]";
  });
}

class Counters : public ProbeTest {
 protected:
  using ProbeTest::ProbeTest;

  void SetUp() override {
    bench::HardwareCounters trial{kSoftwareEvents};
    trial.add(detail::kernel_thread_id(), bench::CountedSide::kMutator);
    if (!trial.counts_any()) GTEST_SKIP() << trial.read().refusal;
  }

  /// Runs `work` once inside a pause, on the thread that collects or on a worker.
  void collect_with(const std::function<void()>& work) {
    const Local node{mutator_, heap_.new_node(1)};
    std::once_flag once;
    probe_->fate_of = [&](Ref) {
      std::call_once(once, work);
      return Fate::kMark;
    };
    heap_.collect_full();
  }

  bench::Measurement measure(const std::function<void()>& job,
                             std::span<const CountedEvent> events = kSoftwareEvents) {
    bench::Window window{mutator_, nullptr, events};
    job();
    return window.close();
  }
};

/// The mutator that asks for a collection runs all of it.
class CountersWithoutWorkers : public Counters {
 protected:
  CountersWithoutWorkers() : Counters{"", {.walkable = false, .ignores = {"ParallelGCThreads"}}} {}
};

TEST_F(CountersWithoutWorkers, GiveTheCollectorWhatAMutatorDoesInAPause) {
  const auto job = [&] {
    make_faults();
    collect_with([] { make_faults(2 * kBurst); });
    make_faults(2 * kBurst);
  };
  const bench::Measurement measured = measure(job);
  EXPECT_EQ(bursts_in(measured), Bursts(3, 2));
  EXPECT_GT(sides_of(measured.hardware, 1).gc, 0U);
  EXPECT_GT(sides_of(measured.hardware, 1).mutator, 0U);
}

TEST_F(Counters, LeaveOutWhatCameBeforeTheWindow) {
  make_faults();
  collect_with([] { make_faults(); });
  EXPECT_EQ(bursts_in(measure([] {})), Bursts(0, 0));
}

TEST_F(Counters, FollowAMutatorThatStartsAndEndsInTheWindow) {
  const auto job = [&] {
    const BlockingRegion waiting{mutator_};
    std::thread{[&] {
      Mutator other{heap_.heap()};
      make_faults();
      other.collect();
    }}.join();
  };
  EXPECT_EQ(bursts_in(measure(job)), Bursts(1, 0));
}

TEST_F(Counters, GiveTheCollectorAThreadThatLivesOnlyInAPause) {
  const auto job = [&] { collect_with([] { std::thread{make_faults, kBurst}.join(); }); };
  EXPECT_EQ(bursts_in(measure(job)), Bursts(0, 1));
}

TEST_F(Counters, GiveTheCollectorItsBackgroundThreadAndThoseThatItStarts) {
  const auto sweep = [](Background& /*background*/) {
    make_faults();
    std::thread{make_faults, kBurst}.join();
  };
  EXPECT_EQ(bursts_in(measure([&] { probe_->in_background(sweep).get(); })), Bursts(0, 2));
}

TEST_F(Counters, GoOnThroughAWindowThatCountsNothing) {
  const auto job = [&] {
    EXPECT_EQ(measure([] {}, {}).hardware.refusal, "");
    collect_with([] { make_faults(); });
  };
  EXPECT_EQ(bursts_in(measure(job)), Bursts(0, 1));
}

TEST_F(Counters, TakeNoDescriptorForAMutator) {
  const auto job = [&] {
    const auto at_opening = counter_descriptors();
    EXPECT_GT(at_opening, 0);
    const BlockingRegion waiting{mutator_};
    std::thread{[&] {
      const Mutator other{heap_.heap()};
      EXPECT_EQ(counter_descriptors(), at_opening);
    }}.join();
  };
  measure(job);
  EXPECT_EQ(counter_descriptors(), 0);
}

TEST_F(Counters, RaiseTheLimitOnDescriptorsForTheCollectorsThreads) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = 64;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
  const std::vector<CountedEvent> many(20, kFaults);
  EXPECT_EQ(measure([] {}, many).hardware.refusal, "");
}

TEST_F(Counters, PassOverAThreadThatHasEnded) {
  pid_t ended = 0;
  std::thread{[&] { ended = detail::kernel_thread_id(); }}.join();
  ASSERT_TRUE(eventually([&] { return std::ranges::count(bench::threads_of(getpid()), ended) == 0; }));
  bench::HardwareCounters counters{kSoftwareEvents};
  counters.add(ended, bench::CountedSide::kGc);
  EXPECT_EQ(counters.read().refusal, "");
}

TEST_F(Counters, ReportTheOthersIfOneEventIsRefused) {
  const bench::RunResult result{.measurement =
                                    measure([] { make_faults(); }, std::array{kFaults, kNoSuchEvent})};

  const bench::Json json = json_of(result);
  EXPECT_GE(json["hardware"]["faults"]["mutator"], kBurst);
  EXPECT_LT(json["hardware"]["faults"]["gc"], kBurst);
  EXPECT_TRUE(json["hardware"].at("no_such_event").is_null());
  EXPECT_THAT(json["hardware_refusal"].get<std::string>(), StartsWith("no_such_event: the kernel finds no"));
  const std::string table = table_of(result, heap_.heap(), heap_.heap().obtained(), {});
  EXPECT_THAT(table, HasSubstr("hardware   faults: 0.004 million in the mutators"));
  EXPECT_THAT(table, HasSubstr("hardware   not counted: no_such_event: "));
}

TEST_F(Counters, ReportOnlyTheReasonIfAllAreRefused) {
  const bench::Json json = json_of(
      bench::RunResult{.measurement = measure([&] { heap_.collect_full(); }, std::array{kNoSuchEvent})});
  EXPECT_TRUE(json.at("hardware").is_null());
  EXPECT_THAT(json["hardware_refusal"].get<std::string>(), StartsWith("the kernel finds no"));
}

TEST(CounterRefusals, NameTheParanoidLevelOnlyIfItIsToBlame) {
  EXPECT_THAT(bench::explain_counter_refusal(EACCES, 3), HasSubstr("sysctl kernel.perf_event_paranoid=2"));
  EXPECT_THAT(bench::explain_counter_refusal(EPERM, 2), HasSubstr("seccomp"));
  EXPECT_THAT(bench::explain_counter_refusal(ENOENT, 3), HasSubstr("virtual machine"));
}

TEST(CounterReadings, AreScaledByTheShareOfTheIntervalInWhichTheyRan) {
  using bench::CounterReading;
  EXPECT_EQ((CounterReading{700, 140, 110} - CounterReading{500, 100, 100}).scaled(), 800U);
  EXPECT_EQ((CounterReading{0, 40, 0}.scaled()), std::nullopt);
  EXPECT_EQ(CounterReading{}.scaled(), 0U);  // Its threads slept throughout.
}

}  // namespace
}  // namespace gclab::test
