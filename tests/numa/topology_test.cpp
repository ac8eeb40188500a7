// The allowed CPUs, the order in which workers are placed on them, and pinning.
#include <future>

#include <gmock/gmock.h>

#include <gclab/numa/topology.hpp>

#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

TEST(AllowedCpus, FollowTheAffinityMask) {
  const Cpus all = allowed_cpus();
  cpu_set_t mask{};
  ASSERT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
  EXPECT_EQ(all.size(), static_cast<std::size_t>(CPU_COUNT(&mask)));

  const RestrictedTo last{{all.back()}};

  EXPECT_THAT(allowed_cpus(), ElementsAre(all.back()));
}

TEST(Topology, PlacesAWorkerOnEveryCoreBeforeAnySecondHardwareThread) {
  const DescribedMachine machine{"pack:2 [numa] core:2 pu:2"};
  EXPECT_THAT(Topology{}.placement_order(), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
}

TEST(Topology, GivesTheSystemsNumbersEvenIfTheyHaveGaps) {
  const DescribedMachine machine{"core:2 pu:2(indexes=2,10,3,11)"};
  EXPECT_THAT(Topology{}.placement_order(), ElementsAre(2, 3, 10, 11));
}

TEST(Topology, TakesEachCpuForACoreIfNoCoresAreKnown) {
  const DescribedMachine machine{"pack:2 pu:2"};
  EXPECT_THAT(Topology{}.placement_order(), ElementsAre(0, 1, 2, 3));
}

TEST(Topology, PlacesOnEachAllowedCpuOnceAndOnNoOther) {
  const Cpus all = allowed_cpus();
  EXPECT_THAT(Topology{}.placement_order(), testing::UnorderedElementsAreArray(all));

  const RestrictedTo last{{all.back()}};

  EXPECT_THAT(Topology{}.placement_order(), ElementsAre(all.back()));
}

TEST(Topology, PinsAThreadSoThatItRunsThereAndLeavesTheOthersAlone) {
  const Cpus all = allowed_cpus();
  const Topology topology;
  for (const unsigned cpu : all) {
    const auto pin_self = [&] { return topology.pin(pthread_self(), cpu) ? sched_getcpu() : -1; };
    EXPECT_EQ(std::async(std::launch::async, pin_self).get(), static_cast<int>(cpu));
  }
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(Topology, DoesNotPinToACpuThatIsNotThere) { EXPECT_FALSE(Topology{}.pin(pthread_self(), 100'000)); }

TEST(Topology, DoesNotClaimToPinOnADescribedMachine) {
  const Cpus all = allowed_cpus();
  const DescribedMachine machine{"pack:2 core:2 pu:2"};

  EXPECT_FALSE(Topology{}.pin(pthread_self(), 0));
  EXPECT_EQ(allowed_cpus(), all);
}

}  // namespace
}  // namespace gclab::test
