// What the kernels promise a plug-in, where no built-in collector asks for it.
#include <numeric>
#include <random>

#include <gclab/collectors/toolkit/compact/squeeze.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/plugin.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Mutators fill 4 MiB, beside a to-space of 64 KiB. A collection is whatever the test does.
class Probe final : public WholeHeapCollector {
 public:
  using Reclaim = std::function<void(Probe&, CollectionScope&)>;

  static Registry registry(const Reclaim& reclaim) {
    Registry all = builtin_collectors();
    all.add_factory<Collector>("probe", "",
                               [=](HeapContext& heap) { return std::make_unique<Probe>(heap, reclaim); });
    return all;
  }

  Probe(HeapContext& heap, Reclaim reclaim)
      : live{heap.memory},
        workers{heap},
        from{heap.memory.commit_initial(Span::of(heap.memory.reserved().start, 4_MiB))},
        to{heap.memory.commit_initial(Span::of(from.end(), 64_KiB))},
        reclaim_{std::move(reclaim)} {}

  Span allocate(const Allocation& request) override { return from.claim(request.size, request.tlab_size); }
  HeapUsage usage() const override { return {{from.usage(SpaceRole::kEden), to.usage(SpaceRole::kTo)}}; }

  LiveMap live;
  Workers workers;
  Space from;
  Space to;

 private:
  void reclaim(CollectionScope& collection) override { reclaim_(*this, collection); }

  Reclaim reclaim_;
};

const std::string kProbe = "-XX:GCCollector=probe -Xmx8m -XX:ParallelGCThreads=2";

TEST(Evacuation, WithoutAnOldGenerationKeepsInPlaceWhatDoesNotFit) {
  TestHeap heap{kProbe, Probe::registry([](Probe& probe, CollectionScope& collection) {
                  evacuate(collection, probe.workers,
                           {.condemned = probe.from.range(), .survivors = probe.to});
                  repair_after_failure(probe.from);
                })};
  const Local list{heap.mutator(), heap.new_list(10'000)};
  heap.collect_full();
  EXPECT_TRUE(heap.last().promotion_failed);
  EXPECT_TRUE(heap.is_list(list, 10'000));
}

TEST(LiveMaps, MarkASmallObjectAsTheyDoAnyOther) {
  std::size_t compared = 0;
  TestHeap heap{kProbe, Probe::registry([&](Probe& probe, CollectionScope&) {
                  const Span blocks = Span::of(probe.to.bottom(), LiveMap::kBlockSize * 2);
                  const auto take_bits = [&] {
                    const std::pair bits{probe.live.bits(blocks.start), probe.live.bits(blocks.end - kWord)};
                    probe.live.set(blocks, false);
                    return bits;
                  };
                  for (Bytes offset; offset < LiveMap::kBlockSize; offset += kWord) {
                    for (Bytes size = kWord; size <= Header::kMaxSmallSize; size += kWord, ++compared) {
                      const Ref object = Ref::at(blocks.start + offset);
                      probe.live.try_mark(object, Header::filler(size), size, /*alone=*/true);
                      const auto expected = take_bits();
                      probe.live.mark_small(object, size);
                      ASSERT_EQ(take_bits(), expected);
                    }
                  }
                })};
  heap.collect_full();
  EXPECT_EQ(compared, 64 * 31);
}

TEST(Squeezing, GivesTheLiveWordsInOrderWithOrWithoutVectors) {
  constexpr std::size_t kBlocks = 32;
  std::mt19937_64 random{1};
  alignas(64) std::array<std::uint64_t, 64 * kBlocks> words{};
  std::iota(words.begin(), words.end(), 0);
  for (int trial = 0; trial < 50; ++trial) {
    std::array<std::uint64_t, kBlocks> bits{};
    for (std::uint64_t& block : bits) {
      const std::uint64_t half = random();
      block = std::array{0UL, ~0UL, half, half & random()}.at(random() % 4);
    }
    std::vector<std::uint64_t> live;
    std::ranges::copy_if(words, std::back_inserter(live),
                         [&](auto word) { return bits.at(word / 64) >> word % 64 & 1; });
    for (const bool extended : {false, detail::Instructions{builtin_collectors().flags()}.extended()}) {
      std::vector<std::uint64_t> squeezed(words.size() + detail::kSqueezeOverrun / kWord);
      detail::choose_squeeze(extended)(bits.data(), Span::of(Address::of(words.data()), Bytes{sizeof words}),
                                       Address::of(squeezed.data()));
      squeezed.resize(live.size());
      ASSERT_EQ(squeezed, live);
    }
  }
}

TEST(Ephemeron, WithoutAValueFollowsItsKey) {
  TestHeap heap{kSerial + kSmall};
  const Local key{heap.mutator(), heap.new_node(1)};
  const Local ephemeron{heap.mutator(), make_ephemeron(heap.mutator(), key, Ref{})};
  heap.collect_young();
  EXPECT_EQ(referent(heap.mutator(), ephemeron), key.get());
}

}  // namespace
}  // namespace gclab::test
