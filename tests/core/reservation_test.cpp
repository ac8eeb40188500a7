// What a heap takes from the system, when, and what happens if the system refuses.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <gclab/core/memory/reservation.hpp>
#include <gclab/core/os/page_sizes.hpp>

#include "support/memory.hpp"
#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

#if defined(GCLAB_ASAN) || defined(GCLAB_TSAN)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

/// While it lives, the process can make only so much more memory writable.
class [[nodiscard]] CommitLimit {
 public:
  explicit CommitLimit(Bytes more) {
    getrlimit(RLIMIT_DATA, &before_);
    const rlimit lower{(process_figure("VmData:") + more).count, before_.rlim_max};
    setrlimit(RLIMIT_DATA, &lower);
  }
  CommitLimit(const CommitLimit&) = delete;
  CommitLimit& operator=(const CommitLimit&) = delete;
  ~CommitLimit() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  rlimit before_{};
};

TEST(Reservation, OfASizeThatWouldWrapFails) {
  for (const Bytes size :
       {Bytes{SIZE_MAX}, Bytes{SIZE_MAX} - 1_MiB, Bytes{SIZE_MAX} - 3_MiB, 1_GiB * (1 << 30)}) {
    EXPECT_FALSE(detail::Mapping::reserve_aligned(size, 4_MiB));
    for (const bool compressed : {true, false})
      EXPECT_FALSE(detail::Reservation::make({size, compressed, kWord}));
  }
}

TEST(Reservation, Of31GibibytesCostsNeitherPagesNorCommitCharge) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer's own memory would be counted";
  const Bytes resident_before = process_figure("VmRSS:");
  const CommitLimit limit{64_MiB};

  TestHeap heap{kSerial + "-Xms16m -Xmx31g"};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.collect_full();

  EXPECT_EQ(heap.heap().reference_size(), 4_B);
  EXPECT_LT(process_figure("VmRSS:"), resident_before + 16_MiB);
}

TEST(Reservation, AboveAHeapBaseHasAGuardThatCannotBeRead) {
  TestHeap heap{kSerial + kSmall + "-XX:HeapBaseMinAddress=40g"};
  const Address start = heap.space(SpaceRole::kOld).range.start;

  EXPECT_THAT(mapping_field(align_down(start, 32_GiB), "VmFlags:"),
              AllOf(HasSubstr(" mr"), Not(HasSubstr(" rd"))));
  EXPECT_THAT(mapping_field(start, "VmFlags:"), HasSubstr(" rd"));
}

TEST(Reservation, PastTheReachOfCompressedReferencesMakesThemWideUnlessObjectsAreAligned) {
  EXPECT_EQ(TestHeap{kSerial + "-Xms16m -Xmx40g"}.heap().obtained().reference_mode, ReferenceMode::kWide);
  if (kSanitized) return;  // Its shadow leaves no such range.
  TestHeap aligned{kSerial + "-Xms16m -Xmx40g -XX:ObjectAlignmentInBytes=16"};
  const Local list{aligned.mutator(), aligned.new_list(1000)};

  aligned.collect_young();

  EXPECT_EQ(aligned.heap().obtained().reference_mode, ReferenceMode::kZeroBased);
  EXPECT_GT(list.get().address(), Address{} + 32_GiB);
  EXPECT_TRUE(aligned.is_list(list, 1000));
}

TEST(Commit, ThatFailsAtTheStartNamesTheFlag) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer would meet the limit first";
  const CommitLimit limit{64_MiB};
  EXPECT_THAT([] { TestHeap{kSerial + "-Xms1g -Xmx1g"}; }, ThrowsMessage<ConfigError>(HasSubstr("-Xms")));
}

TEST(Commit, ThatFailsLaterIsAnOutOfMemoryFromWhichTheHeapRecovers) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer would meet the limit first";
  for (const std::string& collector : {kSerial, kParNew, kParallel}) {
    TestHeap heap{collector + "-Xms16m -Xmx1g -Xmn8m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
    const Local list{heap.mutator(), heap.new_list(1000)};
    {
      const CommitLimit limit{32_MiB};
      EXPECT_THROW(heap.new_blob(200_MiB), OutOfMemory);
      EXPECT_THROW(heap.new_blobs(200_MiB), OutOfMemory);
      EXPECT_NO_THROW(detail::Mapping::zeroed(4_MiB, 0_B, "what a collection may need"));
    }
    EXPECT_TRUE(heap.new_blob(200_MiB));
    EXPECT_TRUE(heap.is_list(list, 1000));
  }
}

TEST(PreTouch, OfMoreThanTheMachineHasIsRefused) {
  const Bytes memory = TestHeap{kSerial + kSmall}.heap().sizes().machine_memory;
  const std::string size = std::to_string(memory * 2 / 1_MiB) + "m ";
  EXPECT_THAT([&] { TestHeap{kSerial + "-Xmn8m -Xms" + size + "-Xmx" + size + "-XX:+AlwaysPreTouch"}; },
              ThrowsMessage<ConfigError>(HasSubstr("Could not")));
}

TEST(PreTouch, IsSharedAmongAsManyThreadsAsThereAreWorkers) {
  const auto own_part_of_the_faults = [](const std::string& flags) {
    const auto faults = [](int who) {
      rusage usage{};
      getrusage(who, &usage);
      return static_cast<double>(usage.ru_minflt);
    };
    const double own = faults(RUSAGE_THREAD);
    const double all = faults(RUSAGE_SELF);
    TestHeap heap{flags + "-Xms256m -Xmx256m -Xmn128m -XX:+AlwaysPreTouch"};
    EXPECT_EQ(resident(heap.space(SpaceRole::kOld).range), 128_MiB);
    return (faults(RUSAGE_THREAD) - own) / (faults(RUSAGE_SELF) - all);
  };
  EXPECT_GT(own_part_of_the_faults(kSerial), 0.99);
  EXPECT_LT(own_part_of_the_faults("-XX:+UseParallelGC -XX:ParallelGCThreads=4 "), 0.9);
}

TEST(LargePages, OfASizeThatTheKernelLacksGiveOneWarningAndBasePages) {
  TestHeap heap{kSerial + kSmall + "-XX:+UseLargePages -XX:LargePageSizeInBytes=3m"};
  heap.make_garbage(1_MiB);

  EXPECT_THAT(heap.complaints(), ElementsAre(HasSubstr("using base pages")));
  EXPECT_THAT(mapping_field(heap.space(SpaceRole::kEden).range.start, "VmFlags:"), Not(HasSubstr(" ht")));
}

TEST(LargePages, AreReportedOnlyIfTheyBackTheHeap) {
  TestHeap heap{kSerial + kSmall + "-XX:+UseTransparentHugePages"};
  EXPECT_EQ(heap.heap().obtained().page_size, kPage) << "nothing has been touched";
  EXPECT_EQ(heap.heap().obtained().in_large_pages, 0_B);
}

TEST(LargePages, OfBothKindsAreForbiddenByTurningUseLargePagesOff) {
  TestHeap heap{kSerial + kSmall + "-XX:+UseTransparentHugePages -XX:-UseLargePages"};
  EXPECT_THAT(mapping_field(heap.space(SpaceRole::kEden).range.start, "VmFlags:"), Not(HasSubstr(" hg")));
}

class Aligned : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Bytes, Aligned, testing::Values(16, 64, 256));

TEST_P(Aligned, ObjectsStaySoAndArraysKeepTheirLengthAndTag) {
  const Bytes alignment{GetParam()};
  TestHeap heap{kParallel + kSmall + "-XX:YoungPLABSize=101 -XX:TLABSize=5000 -XX:ObjectAlignmentInBytes=" +
                std::to_string(GetParam())};
  Mutator& mutator = heap.mutator();
  for (const std::size_t length : {0, 1, 7, 8, 9, 247, 248, 249, 1022, 4088, 4089, 65'537}) {
    const Local bytes{mutator, mutator.allocate_array<char>(length, Header::kMaxArrayTag)};
    const Local references{mutator, mutator.allocate_references(length, 6)};
    for (const Collection collection : {Collection::kYoung, Collection::kFull}) {
      mutator.collect(collection);

      EXPECT_EQ(align_down(bytes.get().address(), alignment), bytes.get().address());
      EXPECT_EQ(Mutator::size(bytes), align_up(kWord + Bytes{length}, alignment));
      EXPECT_EQ(Mutator::elements<char>(bytes).size(), length);
      EXPECT_EQ(Mutator::tag(bytes), Header::kMaxArrayTag);
      EXPECT_EQ(mutator.reference_count(references), length);
    }
  }
}

}  // namespace
}  // namespace gclab::test
