// Objects under each way of storing a reference, and the table that finds where they start.
#include <algorithm>
#include <cstring>
#include <random>

#include <gclab/collectors/toolkit/tables/object_starts.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

struct Width {
  const char* name;
  const char* flags;
  ReferenceMode mode;
  Bytes slot;
};

void PrintTo(const Width& width, std::ostream* out) { *out << width.name; }

class Objects : public testing::TestWithParam<Width> {
 protected:
  bool is_zero(Ref object) const {
    for (std::size_t slot = 0; slot < mutator_.reference_count(object); ++slot) {
      if (mutator_.load(object, slot)) return false;
    }
    const std::span bytes = mutator_.bytes(object);
    return std::string_view{reinterpret_cast<char*>(bytes.data()), bytes.size()} ==
           std::string(bytes.size(), '\0');
  }

  TestHeap heap_{kParallel + kSmall + GetParam().flags};
  Mutator& mutator_ = heap_.mutator();
};

INSTANTIATE_TEST_SUITE_P(
    Widths, Objects,
    testing::Values(Width{"Unscaled", "-XX:HeapBaseMinAddress=256m", ReferenceMode::kUnscaled, 4_B},
                    Width{"ZeroBased", "-XX:HeapBaseMinAddress=4g", ReferenceMode::kZeroBased, 4_B},
                    Width{"HeapBased", "-XX:HeapBaseMinAddress=40g", ReferenceMode::kHeapBased, 4_B},
                    Width{"Wide", "-XX:-UseCompressedOops", ReferenceMode::kWide, 8_B}),
    testing::PrintToStringParamName());

TEST_P(Objects, GetTheReferenceModeThatTheirAddressesAllow) {
#ifdef GCLAB_ASAN
  if (GetParam().mode == ReferenceMode::kZeroBased) GTEST_SKIP() << "the sanitizer's shadow lies there";
#endif
  EXPECT_EQ(heap_.heap().obtained().reference_mode, GetParam().mode);
  EXPECT_EQ(heap_.heap().reference_size(), GetParam().slot);
}

TEST_P(Objects, KeepTheirTagSlotsAndDataWhereverTheyMove) {
  const auto type = heap_.heap().define_record<double>(Header::kMaxTag, 3);
  const Local record{mutator_, mutator_.allocate(type)};
  Mutator::data(record, type) = 2.5;
  mutator_.store(record, 0, record);
  mutator_.store(record, 2, heap_.new_node(7));

  heap_.collect_young();
  heap_.collect_full();

  EXPECT_EQ(Mutator::kind(record), Kind::kRecord);
  EXPECT_EQ(Mutator::tag(record), Header::kMaxTag);
  EXPECT_EQ(Mutator::size(record), align_up(kWord + GetParam().slot * 3, kWord) + 8_B);
  EXPECT_EQ(Mutator::data(record, type), 2.5);
  EXPECT_EQ(mutator_.load(record, 0), record.get());
  EXPECT_FALSE(mutator_.load(record, 1));
  EXPECT_EQ(heap_.value_of(mutator_.load(record, 2)), 7);
}

TEST_P(Objects, ArraysKnowTheirExactLength) {
  for (const std::size_t length : {0, 1, 2, 3, 7, 8, 9, 511, 512, 1022, 1023, 4088, 4089, 65'535, 65'537}) {
    const Local bytes{mutator_, mutator_.allocate_array<char>(length, 5)};
    const Local references{mutator_, mutator_.allocate_references(length, 6)};
    if (length > 0) mutator_.store(references, length - 1, bytes);

    heap_.collect_young();

    EXPECT_EQ(Mutator::elements<char>(bytes).size(), length);
    EXPECT_EQ(mutator_.reference_count(bytes), 0U);
    EXPECT_EQ(mutator_.reference_count(references), length);
    EXPECT_EQ(Mutator::size(references), kWord + align_up(GetParam().slot * length, kWord));
    EXPECT_EQ(Mutator::tag(references), 6U);
    EXPECT_TRUE(length == 0 || mutator_.load(references, length - 1) == bytes.get());
  }
}

TEST_P(Objects, AreZeroInMemoryThatWasUsedBefore) {
  for (const Bytes size : {5_MiB, 7_MiB})
    std::memset(mutator_.bytes(heap_.new_blob(size)).data(), 0xff, (size - kWord).count);
  heap_.collect_full();

  EXPECT_TRUE(is_zero(mutator_.allocate(heap_.node_type())));
  EXPECT_TRUE(is_zero(mutator_.allocate_references(3001)));
  for (const Bytes size : {16_B, 4_KiB, 40_KiB, 200_KiB, 6_MiB + kWord})
    EXPECT_TRUE(is_zero(heap_.new_blob(size)));
}

TEST_P(Objects, DataThatLooksLikeAReferenceIsLeftAlone) {
  const Local holder{mutator_, mutator_.allocate_references(1)};
  const Local data{mutator_, heap_.new_blob(64_B)};
  heap_.collect_full();
  mutator_.store(holder, 0, heap_.new_node(1));  // Dirties the card that both are on.
  const std::uint64_t lookalike = *payload_of(holder.get()).as<std::uint64_t>();
  Mutator::elements<std::uint64_t>(data)[0] = lookalike;

  heap_.collect_young();

  EXPECT_EQ(Mutator::elements<std::uint64_t>(data)[0], lookalike);
}

TEST_P(Objects, TheLargestRecordIsTracedToItsLastSlot) {
  const std::size_t slots =
      std::min(Header::kMaxRecordReferences, (Header::kMaxRecordSize - kWord) / GetParam().slot);
  const Local record{mutator_, mutator_.allocate(heap_.heap().define_record(2, slots))};
  for (std::size_t slot = 0; slot < slots; ++slot) mutator_.store(record, slot, heap_.new_node(1));

  heap_.collect_full();

  EXPECT_EQ(heap_.last().objects(), slots + 1);
}

TEST_P(Objects, ARecordPastTheLimitsIsRefused) {
  const Heap& heap = heap_.heap();
  EXPECT_THROW(heap.define_record(Header::kMaxTag + 1, 0), ConfigError);
  EXPECT_THROW(heap.define_record(1, Header::kMaxRecordReferences + 1), ConfigError);
  EXPECT_THROW(heap.define_record(1, SIZE_MAX / 4 + 1), ConfigError);
  EXPECT_THROW(heap.define_record(1, 0, Header::kMaxRecordSize), ConfigError);
  EXPECT_THROW(heap.define_record(1, 1, Bytes{SIZE_MAX}), ConfigError);
  for (const Bytes alignment : {0_B, 3_B, 16_B})
    EXPECT_THROW(heap.define_record(1, 0, 8_B, alignment), ConfigError);
}

TEST(ObjectStarts, LeadFromEachCardToAnObjectThatReachesTheCardBefore) {
  HeapContext heap{builtin_collectors(), {.flags = {"-Xmx16m"}}};
  HeapMemory& memory = heap.memory;
  const ObjectStarts starts{memory};
  memory.commit_initial(memory.reserved());
  std::mt19937 random{1};
  std::vector<Address> bounds{memory.reserved().start};
  while (bounds.back() < memory.reserved().start + 14_MiB) {
    const Bytes size = kWord * (1 + random() % (std::size_t{1} << random() % 18));
    starts.record(bounds.back(), size);
    bounds.push_back(bounds.back() + size);
  }

  for (Address card = bounds.front() + kCardSize; card < bounds.back(); card += kCardSize) {
    const Address found = starts.object_before(card).address();
    const auto object = std::lower_bound(bounds.begin(), bounds.end(), found);
    ASSERT_EQ(*object, found);
    ASSERT_LT(found, card);
    ASSERT_GT(object[1] + kCardSize * 2, card);
  }
}

}  // namespace
}  // namespace gclab::test
