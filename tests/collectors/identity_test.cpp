// Identity hashes travel in the header, and a collection visits only the finalizers that it condemns.
#include <set>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

class IdentityHash : public testing::TestWithParam<std::string> {
 protected:
  TestHeap heap_{GetParam() + "-Xms32m -Xmx32m"};
  Mutator& mutator_ = heap_.mutator();
};

TEST_P(IdentityHash, ChangesNothingElseOfAnyKindOfObject) {
  const Local target{mutator_, heap_.new_node(1)};
  const RecordType largest = heap_.heap().define_record(Header::kMaxTag, 60'000, 3_B);
  const std::vector<std::function<Ref()>> makers{
      [&] { return mutator_.allocate(heap_.heap().define_record(0, 0)); },
      [&] { return mutator_.allocate(largest); },
      [&] { return mutator_.allocate_references(3, Header::kMaxArrayTag); },
      [&] { return mutator_.allocate_references(200'001, 7); },
      [&] { return mutator_.allocate_array<char>(13, 9); },
      [&] { return mutator_.allocate_array<char>(5001); },
      [&] { return make_weak_reference(mutator_, target); },
      [&] { return make_ephemeron(mutator_, target, target); }};
  for (const auto& make : makers) {
    const Local object{mutator_, make()};
    const auto facts = [&] {
      return std::tuple{Mutator::kind(object), Mutator::tag(object), Mutator::size(object),
                        mutator_.reference_count(object), mutator_.bytes(object).size()};
    };
    const auto before = facts();
    const bool is_weak = header_of(object.get()).is_reference_object();
    const std::size_t slots = mutator_.reference_count(object);
    const std::uint32_t hash = mutator_.identity_hash(object);
    if (!is_weak && slots > 0) mutator_.store(object, slots - 1, heap_.new_node(2));

    for (const Collection collection : {Collection::kYoung, Collection::kFull, Collection::kYoung}) {
      mutator_.collect(collection);
      ASSERT_EQ(facts(), before);
      ASSERT_EQ(mutator_.identity_hash(object), hash);
      if (is_weak) {
        ASSERT_EQ(referent(mutator_, object), target.get());
      } else if (slots > 0) {
        ASSERT_EQ(heap_.value_of(mutator_.load(object, slots - 1)), 2);
      }
    }
  }
}

TEST_P(IdentityHash, IsOneNumberForMutatorsThatRaceToAskFirst) {
  constexpr std::size_t kLength = 5000;
  const Global list{mutator_, heap_.new_list(kLength)};
  std::array<std::vector<std::uint32_t>, 3> hashes;
  {
    const BlockingRegion waiting{mutator_};
    std::vector<std::jthread> threads;
    threads.reserve(hashes.size());
    for (std::vector<std::uint32_t>& found : hashes) {
      threads.emplace_back([&] {
        Mutator mutator{heap_.heap()};
        for (Ref node = list.get(); node; node = mutator.load(node, kLeft))
          found.push_back(mutator.identity_hash(node));
      });
    }
  }
  EXPECT_EQ(hashes[0], hashes[1]);
  EXPECT_EQ(hashes[0], hashes[2]);
  EXPECT_EQ(std::set(hashes[0].begin(), hashes[0].end()).size(), kLength);
}

INSTANTIATE_TEST_SUITE_P(Collectors, IdentityHash,
                         testing::Values(kSerial + "-XX:ObjectAlignmentInBytes=64 ",
                                         kParallel + "-XX:-UseCompressedOops ", kCms, "-XX:+UseG1GC ",
                                         kImmix + "-XX:ImmixDefragment=always ", kLxr, kShenandoah),
                         name_after_flags);

TEST(Finalizers, AreVisitedOnlyWhereACollectionCondemns) {
  detail::CourteousMutex mutex;
  const ReferenceFormat format;
  const detail::RootBarrier barrier{mutex, format};
  detail::WeakTables tables{mutex, barrier};
  const std::uint64_t queue = tables.open_queue();
  const auto at = [](Bytes offset) { return Address{} + 1_GiB + offset; };
  for (Bytes offset; offset < 8_MiB; offset += 1_KiB) tables.add_finalizable(Ref::at(at(offset)), queue);

  std::size_t visits = 0;
  const std::array condemned{Span::of(at(1_KiB), 2_KiB), Span::of(at(7_MiB), 100_KiB)};
  const auto dead =
      tables.take_dead_finalizable(condemned, [&](Ref object) { return ++visits <= 2 ? Ref{} : object; });

  EXPECT_EQ(visits, 102U);
  EXPECT_EQ(dead.size(), 2U);
}

}  // namespace
}  // namespace gclab::test
