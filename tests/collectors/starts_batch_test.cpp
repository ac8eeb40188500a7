// Recording promotions in batches gives the table that recording each at once does.
#include <random>

#include <gclab/collectors/toolkit/tables/starts_batch.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

TEST(StartsBatch, OfWorkersWhoseBuffersInterleaveLeadFromEachCardToANearObject) {
  HeapContext heap{builtin_collectors(), {.flags = {"-Xmx16m"}}};
  const ObjectStarts starts{heap.memory};
  const Span space = heap.memory.commit_initial(heap.memory.reserved());
  std::array batches{detail::StartsBatch{starts}, detail::StartsBatch{starts}, detail::StartsBatch{starts}};
  std::mt19937 random{1};
  std::vector<Address> bounds{space.start};
  for (std::size_t worker = 0; bounds.back() < space.start + 14_MiB;) {
    if (random() % 16 == 0) worker = random() % batches.size();
    const Bytes size = kWord * (1 + random() % (std::size_t{1} << random() % 10));
    batches.at(worker).record(bounds.back(), size);
    bounds.push_back(bounds.back() + size);
  }
  for (detail::StartsBatch& batch : batches) batch.flush();

  for (Address card = space.start + kCardSize; card < bounds.back(); card += kCardSize) {
    const Address found = starts.object_before(card).address();
    ASSERT_TRUE(std::ranges::binary_search(bounds, found));
    const Address reaching = *(std::ranges::lower_bound(bounds, card) - 1);
    ASSERT_EQ(align_down(found, kCardSize), align_down(reaching, kCardSize));
  }
}

}  // namespace
}  // namespace gclab::test
