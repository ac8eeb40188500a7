// Cutting spaces of roots into tasks.
#include <random>

#include <gclab/collectors/toolkit/tables/object_stripes.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

TEST(ObjectStripes, HoldEachSlotOnceAndShareLongArrays) {
  HeapContext heap{builtin_collectors(), {.flags = {"-Xmx16m"}}};
  const ObjectStarts starts{heap.memory};
  const Address bottom = heap.memory.commit_initial(heap.memory.reserved()).start;
  heap.memory.format().visit([&]<class Codec>(const Codec&) {
    using Slot = typename Codec::Slot;
    std::mt19937 random{1};
    std::vector<Slot*> expected;
    const auto lay_out = [&](Address start) {
      Span space{start, start};
      while (space.size() < 2_MiB) {
        const Bytes payload = kWord * (random() % 200 == 0 ? 30'000 : random() % 40);
        const bool has_slots = random() % 3 != 0;
        const Header header = Header::array(has_slots ? Kind::kReferenceArray : Kind::kDataArray, 0, payload,
                                            has_slots ? payload.count / sizeof(Slot) : 0, payload + kWord);
        set_header(Ref::at(space.end), header);
        for (Slot& slot : slots_of<Codec>(Ref::at(space.end), header)) expected.push_back(&slot);
        space.end += header.size();
      }
      starts.record_all(space);
      return space;
    };
    const std::vector spaces{lay_out(bottom), Span{}, lay_out(bottom + 4_MiB)};

    for (const ObjectStarts* known : {&starts, static_cast<const ObjectStarts*>(nullptr)}) {
      const ObjectStripes stripes{spaces, known};
      std::vector<Slot*> found;
      for (std::size_t index = 0; index < stripes.count(); ++index) {
        stripes[index].template for_each_holder<Codec>([&](std::span<Slot> slots) {
          for (Slot& slot : slots) found.push_back(&slot);
        });
      }
      EXPECT_TRUE(found == expected);
      EXPECT_GE(stripes.count(), known != nullptr ? 64U : 2U);
    }
  });
}

}  // namespace
}  // namespace gclab::test
