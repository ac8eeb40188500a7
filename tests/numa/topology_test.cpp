// CPU lists, a machine as a value, and pinning.
#include <future>

#include <gmock/gmock.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/numa/topology.hpp>

#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Field>
std::vector<Field> by_cpu(const Topology& topology, Field Topology::Cpu::*field) {
  std::vector<Field> values;
  for (const Topology::Cpu& cpu : topology.cpus()) values.push_back(cpu.*field);
  return values;
}

TEST(AllowedCpus, FollowTheAffinityMask) {
  const Cpus all = allowed_cpus();
  cpu_set_t mask{};
  ASSERT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
  EXPECT_EQ(all.size(), static_cast<std::size_t>(CPU_COUNT(&mask)));

  const RestrictedTo last{{all.back()}};

  EXPECT_THAT(allowed_cpus(), ElementsAre(all.back()));
}

TEST(CpuList, KeepsItsOrderBothWays) {
  EXPECT_EQ(parse_cpu_list("8,0-2,5,6"), (Cpus{8, 0, 1, 2, 5, 6}));
  EXPECT_EQ(format_cpu_list({8, 0, 1, 2, 5, 6}), "8,0-2,5-6");
}

TEST(CpuList, RefusesWhatIsNone) {
  for (const char* text :
       {"", ",", "1,", "1-", "-1", "3-1", "1,1", "0-2,2", "1 2", "0x1", "8192", "0-99999999999"})
    EXPECT_FALSE(parse_cpu_list(text)) << text;
}

TEST(Topology, HasEachAllowedCpuOnceAndNoOther) {
  const Cpus all = allowed_cpus();
  EXPECT_THAT(by_cpu(Topology::load(), &Topology::Cpu::number), testing::UnorderedElementsAreArray(all));

  const RestrictedTo last{{all.back()}};

  EXPECT_THAT(by_cpu(Topology::load(), &Topology::Cpu::number), ElementsAre(all.back()));
}

TEST(Topology, GivesTheSystemsNumbersEvenIfTheyHaveGaps) {
  const Topology topology = Topology::synthetic("numa:2(indexes=5,1) core:1 pu:2(indexes=2,10,3,11)");
  EXPECT_THAT(by_cpu(topology, &Topology::Cpu::number), ElementsAre(2, 10, 3, 11));
  EXPECT_THAT(by_cpu(topology, &Topology::Cpu::thread), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(by_cpu(topology, &Topology::Cpu::home_node), ElementsAre(5, 5, 1, 1));
  EXPECT_THAT(topology.home_nodes(), ElementsAre(1, 5));
}

TEST(Topology, GivesCpusWithoutMemoryAHomeOnANodeThatHasSome) {
  const Topology topology = Topology::from_xml(GCLAB_FIXTURES "/topologies/memoryless-node.xml");
  EXPECT_THAT(by_cpu(topology, &Topology::Cpu::home_node), ElementsAre(0, 0, 0, 0, 2, 2));
  EXPECT_THAT(by_cpu(topology, &Topology::Cpu::has_local_memory),
              ElementsAre(true, true, false, false, true, true));
}

TEST(Topology, LeavesASecondKindOfMemoryUnused) {
  const Topology topology = Topology::synthetic("pack:2 [numa] [numa] pu:2");
  EXPECT_EQ(topology.nodes().size(), 4U);
  EXPECT_THAT(topology.home_nodes(), ElementsAre(0, 2));
}

TEST(Topology, RefusesABadDescriptionWhereHwlocWouldTakeThisMachine) {
  const DescribedMachine machine{"pack:2 cor"};
  EXPECT_THAT(Topology::load, ThrowsMessage<ConfigError>(HasSubstr("pack:2 cor")));
}

TEST(Topology, PinsAThreadSoThatItRunsThereAndLeavesTheOthersAlone) {
  const Cpus all = allowed_cpus();
  const Topology topology = Topology::load();
  for (const unsigned cpu : all) {
    const auto pin_self = [&] { return topology.pin(cpu) ? sched_getcpu() : -1; };
    EXPECT_EQ(std::async(std::launch::async, pin_self).get(), static_cast<int>(cpu));
  }
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(Topology, DoesNotPinToACpuThatIsNotThere) { EXPECT_FALSE(Topology::load().pin(100'000)); }

TEST(Topology, DoesNotClaimToPinOnADescribedMachine) {
  const Cpus all = allowed_cpus();
  EXPECT_FALSE(Topology::synthetic("pack:2 core:2 pu:2").pin(0));
  EXPECT_EQ(allowed_cpus(), all);
}

}  // namespace
}  // namespace gclab::test
