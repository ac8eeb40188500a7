// What a plug-in may not do: take a bad or used name, or hand out the wrong memory.
#include <gmock/gmock.h>

#include <gclab/plugin.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Hands out what a test tells it to.
class Careless final : public Collector {
 public:
  using Mistake = Span (*)(Span right);

  Careless(HeapContext& heap, Mistake mistake)
      : space_{heap.memory.commit_initial(heap.memory.reserved())}, mistake_{mistake} {}

  HeapUsage usage() const override { return {{space_.usage(SpaceRole::kEden)}}; }
  Span allocate(const Allocation& request) override { return mistake_(space_.claim(request.size)); }
  Span collect(Pause& /*pause*/, const Allocation& /*pending*/) override { return {}; }

 private:
  Space space_;
  Mistake mistake_;
};

void allocate_with(Careless::Mistake mistake, const std::string& flags = "") {
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>(
      "careless", "", [=](HeapContext& heap) { return std::make_unique<Careless>(heap, mistake); });
  Heap heap{registry, "-XX:GCCollector=careless -Xmx8m " + flags};
  Mutator{heap}.allocate_references(10);
}

TEST(Registry, RefusesANameThatCouldBeReadAsSomethingElse) {
  Registry registry = builtin_collectors();
  for (const char* name : {"", "0", "a.hprof", "a/b", "two words", "-x", "A+B"}) {
    EXPECT_THAT([&] { registry.add_factory<Young>(name, "", nullptr); },
                ThrowsMessage<ConfigError>(HasSubstr("needs a name that starts with a letter")))
        << name;
  }
}

TEST(Registry, KeepsTheNamesOfEachKindApart) {
  Registry registry = builtin_collectors();
  registry.add_factory<Workload>("serial", "A namesake", nullptr);

  EXPECT_EQ(registry.find<Workload>("SERIAL").description, "A namesake");
  EXPECT_THAT([&] { registry.add_factory<Collector>("Serial", "", nullptr); },
              ThrowsMessage<ConfigError>(HasSubstr(R"(the collector name "Serial" is taken)")));
}

TEST(Registry, RefusesAFlagWhoseNameIsTaken) {
  struct Rival : FlagGroup {
    Rival() : FlagGroup{"Rival"} {}
    Flag<bool> use_tlab{this, "UseTLAB", true, ""};
  };
  Registry registry = builtin_collectors();
  registry.add_flags<Rival>();

  EXPECT_THAT([&] { registry.flags(); },
              ThrowsMessage<ConfigError>(HasSubstr("UseTLAB is declared in both")));
}

TEST(Registry, SaysThatAFlagsTwoGroupsShareTheirTitle) {
  struct Original : FlagGroup {
    Original() : FlagGroup{"Mine"} {}
    Flag<bool> eager{this, "MyEagerness", true, ""};
  };
  struct Copy : Original {};
  Registry registry = builtin_collectors();
  registry.add_flags<Original>();
  registry.add_flags<Copy>();

  EXPECT_THAT([&] { registry.flags(); },
              ThrowsMessage<ConfigError>(HasSubstr(R"(declared by two groups with the title "Mine")")));
}

TEST(Registry, SetsAFlagThatTwoCollectorsOwnInTheGroupOfEach) {
  struct Ours : FlagGroup {
    Ours() : FlagGroup{"Ours"} {}
    Flag<unsigned> eagerness{this, "MyEagerness", 1, ""};
  };
  struct Theirs : Ours {};
  Registry registry = builtin_collectors();
  registry.add_flags<Ours>("ours");
  registry.add_flags<Theirs>("theirs");

  FlagSet flags = registry.flags();
  flags.parse(split_flags("-XX:MyEagerness=7"));

  EXPECT_EQ(*flags.get<Ours>().eagerness, 7U);
  EXPECT_EQ(*flags.get<Theirs>().eagerness, 7U);
}

TEST(Registry, RefusesAFlagThatOneGroupDeclaresTwice) {
  struct Twice : FlagGroup {
    Twice() : FlagGroup{"Mine"} {}
    Flag<bool> eager{this, "MyEagerness", true, ""};
    Flag<bool> lazy{this, "MyEagerness", false, ""};
  };
  Registry registry = builtin_collectors();
  registry.add_flags<Twice>();

  EXPECT_THAT([&] { registry.flags(); },
              ThrowsMessage<ConfigError>(HasSubstr(R"(declared twice in "Mine")")));
}

TEST(PlugInDeathTest, IsStoppedWhereItHandsOutTheWrongMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(allocate_with([](Span right) { return Span::of(right.start + 1_GiB, right.size()); }),
               "beyond the heap");
  EXPECT_DEATH(allocate_with([](Span right) { return Span::of(right.start + 4_B, right.size()); }),
               "not aligned");
  EXPECT_DEATH(allocate_with([](Span right) { return Span::of(right.start, kWord); }), "too small");
  EXPECT_DEATH(allocate_with([](Span right) { return Span::of(right.start, 1_KiB); }, "-XX:-UseTLAB"),
               "more or less than the object's size");
}

}  // namespace
}  // namespace gclab::test
