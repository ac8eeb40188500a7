// Conservative roots. A stale word on a test's own stack may keep any one object, so deaths are asked of
// many.
#include <latch>
#include <numeric>

#include <gmock/gmock.h>
#include <ucontext.h>

#include "support/lxr_heap.hpp"

namespace gclab::test {
namespace {

const std::string kScansStacks = "-XX:+GCConservativeRoots -XX:ImmixDefragment=always ";

class Conservative : public testing::TestWithParam<std::string> {
 protected:
  void overwrite_all_that_is_free() {
    for (int round = 0; round < 2; ++round) {
      heap_.collect_young();
      heap_.make_garbage(18_MiB);
      heap_.collect_full();
    }
  }

  /// Each level keeps a node in a variable alone.
  [[gnu::noinline]] std::int64_t sum_after_collecting(std::int64_t depth) {
    if (depth == 0) return overwrite_all_that_is_free(), 0;
    const Ref node = heap_.new_node(depth);
    return sum_after_collecting(depth - 1) + heap_.value_of(node);
  }

  TestHeap heap_{GetParam() + kLineHeap + kScansStacks};
  Mutator& mutator_ = heap_.mutator();
};

INSTANTIATE_TEST_SUITE_P(, Conservative, every_line_collector(), name_after_flags);

TEST_P(Conservative, VariablesNeedNoLocals) { EXPECT_EQ(sum_after_collecting(2000), 2000 * 2001 / 2); }

TEST_P(Conservative, APointerToTheLastByteHoldsAnObjectOfAnySizeAndAllThatItReaches) {
  std::vector<std::byte*> lasts;
  lasts.reserve(8);
  const ConservativeRange range{heap_.heap(), std::as_bytes(std::span{lasts.data(), lasts.capacity()})};
  const std::array sizes{8_B, 300_B, 8_KiB - 16_B, 9_KiB, 300_KiB};
  for (const Bytes size : sizes) {
    const Local list{mutator_, heap_.new_list(100)};
    const Ref record = mutator_.allocate(heap_.heap().define_record(2, 1, size, kWord));
    mutator_.store(record, 0, list);
    lasts.push_back(&mutator_.bytes(record).back());
    *lasts.back() = std::byte{42};
  }
  overwrite_all_that_is_free();
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    EXPECT_EQ(*lasts[index], std::byte{42});
    EXPECT_TRUE(heap_.is_list(
        mutator_.load(Ref::at(Address::of(lasts[index] + 1) - sizes.at(index) - 16_B), 0), 100));
  }
}

TEST_P(Conservative, APointerJustPastAnObjectDoesNotHoldIt) {
  constexpr std::size_t kCount = 200;
  std::vector<Address> ends(kCount);
  const ConservativeRange range{heap_.heap(), std::as_bytes(std::span{ends})};
  const Local weak{mutator_, mutator_.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index) {
    const Ref object = heap_.new_blob(index % 10 == 0 ? 9_KiB : 64_B);
    ends[index] = object.address() + Mutator::size(object);
    mutator_.store(weak, index, make_weak_reference(mutator_, object));
  }
  heap_.collect_full();
  std::size_t cleared = 0;
  for (std::size_t index = 0; index < kCount; ++index)
    cleared += is_cleared(mutator_, mutator_.load(weak, index)) ? 1 : 0;
  EXPECT_GE(cleared, kCount - 10);
}

TEST_P(Conservative, EveryWordOfTheHeapMayBeOne) {
  const Local nodes{mutator_, new_sparse_nodes(heap_, 20'000, 7)};
  heap_.make_garbage(100_KiB);
  const Span all = detail::Internals::runtime(heap_.heap()).context.memory.collected();
  std::vector<Address> words;
  for (Address word = all.start - 64_B; word < all.end + 64_B;
       word += word < all.start + 1_MiB ? 13_B : 4093_B)
    words.push_back(word);
  {
    const ConservativeRange range{heap_.heap(), std::as_bytes(std::span{words})};
    heap_.collect_young();
    heap_.collect_full();
    EXPECT_LT(heap_.last().objects(), 20'000 / 7 + 300);
  }
  overwrite_all_that_is_free();
  for (std::size_t index = 0; index < 20'000; index += 7)
    ASSERT_EQ(heap_.value_of(mutator_.load(nodes, index)), index);
}

TEST_P(Conservative, ABlockedThreadKeepsWhatItHeldWhenItBlocked) {
  std::latch blocked{1};
  std::latch collected{1};
  std::jthread reader{[&] {
    Mutator mutator{heap_.heap()};
    const std::span buffer = Mutator::elements<int>(mutator.allocate_array<int>(100));
    {
      const BlockingRegion waiting{mutator};
      std::iota(buffer.begin(), buffer.end(), 0);
      blocked.count_down();
      collected.wait();
    }
    EXPECT_EQ(std::accumulate(buffer.begin(), buffer.end(), 0), 4950);
  }};
  blocked.wait();
  overwrite_all_that_is_free();
  collected.count_down();
}

TEST_P(Conservative, ACoroutineSaysWhereItsStackIs) {
  if (kThisBuild.sanitizers) GTEST_SKIP() << "the sanitizers would have to hear of the switch too";
  static std::function<void()> body;
  std::int64_t sum = 0;
  body = [&] { sum = sum_after_collecting(100); };
  std::vector<std::byte> stack(std::size_t{1} << 20);
  ucontext_t caller{};
  ucontext_t coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  coroutine.uc_link = &caller;
  makecontext(
      &coroutine, [] { body(); }, 0);
  mutator_.switch_stack(stack);
  swapcontext(&caller, &coroutine);
  mutator_.switch_stack({});
  EXPECT_EQ(sum, 5050);
  EXPECT_EQ(sum_after_collecting(3), 6);
}

TEST(ConservativeLxr, ATraceKeepsADeadCycleThatAWordFindsAfterItsSnapshot) {
  LxrHeap heap{kScansStacks + kAlwaysTracing};
  std::vector<Address> cycles(50);
  heap.collect_young();
  {
    const ConservativeRange until_they_are_old{heap.heap(), std::as_bytes(std::span{cycles})};
    for (Address& cycle : cycles) cycle = new_cycle(heap).address();
    heap.finish_trace();
  }
  heap.collect_young();  // It starts a trace.
  const ConservativeRange stray{heap.heap(), std::as_bytes(std::span{cycles})};
  heap.finish_trace();
  heap.collect_young();
  for (const Address cycle : cycles) ASSERT_EQ(heap.mutator().load(Ref::at(cycle), 0), Ref::at(cycle));
}

TEST(ConservativeRoots, AreRefusedAtStartUpWithTheCollectorsThatTakeThem) {
  for (const std::string& collector : {kSerial, kParallel, kShenandoah, std::string{"-XX:+UseG1GC "}}) {
    EXPECT_THAT([&] { TestHeap{collector + "-Xmx16m -XX:+GCConservativeRoots"}; },
                testing::ThrowsMessage<ConfigError>(testing::EndsWith("one of immix, sticky-immix, lxr")));
  }
}

TEST(ConservativeRoots, ChangeTheDefaultCollector) {
  EXPECT_EQ(TestHeap{"-Xmx16m -XX:+GCConservativeRoots"}.heap().sizes().collector, "sticky-immix");
}

TEST(ConservativeRoots, AreNotTakenUnlessAskedFor) {
  TestHeap heap{kImmix + kLineHeap};
  const Ref node = heap.new_node(1);
  const Local weak{heap.mutator(), make_weak_reference(heap.mutator(), node)};
  heap.collect_full();
  keep_alive(node);
  EXPECT_TRUE(is_cleared(heap.mutator(), weak));
  EXPECT_THROW((ConservativeRange{heap.heap(), {}}), ConfigError);
}

}  // namespace
}  // namespace gclab::test
