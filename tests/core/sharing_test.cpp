// Shared archives: what they keep, what collectors do around them, and what happens to a bad one.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include <gmock/gmock.h>

#include <gclab/core/archive/archive_reader.hpp>

#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Sharing : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path() const { return folder_ + "/archive"; }
  /// The sanitizers leave that address free.
  std::string flags(const std::string& mode) const {
    return kSmall + "-XX:SharedBaseAddress=512m -XX:SharedArchiveFile=" + path() + " -Xshare:" + mode + ' ';
  }

  /// A writable "table" of 1,000 slots, whose first holds an immutable list that is also "list".
  void dump(const std::string& more = "", const HeapOptions& options = {}) const {
    TestHeap heap{flags("dump") + more, options};
    const Local table{heap.mutator(), heap.mutator().allocate_references(1000, 0, Permanent{})};
    const Local list{heap.mutator(), heap.new_list(500)};
    heap.mutator().store(table, 0, list);
    write_archive(heap.mutator(), {{"table", table.get()}, {"list", list.get()}, {"null", Ref{}}},
                  [](Ref object) { return Mutator::kind(object) == Kind::kRecord; });
  }

  std::string contents() const {
    std::ostringstream bytes;
    bytes << std::ifstream{path(), std::ios::binary}.rdbuf();
    return bytes.str();
  }
  void overwrite(const std::string& bytes) const { std::ofstream{path(), std::ios::binary} << bytes; }

  /// Under -Xshare:on it is an error, and under auto a warning.
  void expect_unusable(const std::string& why, const std::string& more = "",
                       const HeapOptions& options = {}) const {
    EXPECT_THAT([&] { TestHeap(flags("on") + more, options); },
                ThrowsMessage<ConfigError>(testing::AllOf(HasSubstr(path()), HasSubstr(why))));
    TestHeap heap{flags("auto") + more, options};
    EXPECT_FALSE(find_shared(heap.heap(), "list"));
    EXPECT_THAT(heap.heap().warnings(), testing::Contains(HasSubstr(why)));
  }

  std::string folder_ = testing::TempDir() + "gclab-XXXXXX";
};

class SharingPair : public Sharing, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, SharingPair, every_pair(), name_after_flags);

INSTANTIATE_TEST_SUITE_P(G1, SharingPair,
                         testing::Values("-XX:+UseG1GC -XX:ParallelGCThreads=2 ",
                                         "-XX:+UseG1GC -XX:ParallelGCThreads=2 -XX:+VerifyDuringGC " +
                                             kExplicitCycles),
                         name_after_flags);

TEST_P(SharingPair, KeepsWhatOnlyTheWritablePartReaches) {
  dump(GetParam());
  for (const Dialect dialect : {Dialect::kJdk8, Dialect::kJdk7}) {
    TestHeap heap{GetParam() + flags("on"), {.dialect = dialect}};
    Mutator& mutator = heap.mutator();
    const Ref table = find_shared(heap.heap(), "table");
    heap.new_permanent_blob(1_KiB);
    mutator.store(table, 1, heap.new_permanent_node(42));
    for (std::size_t slot = 100; slot < 1000; slot += 100) {
      mutator.store(table, slot, heap.new_list(50));
      slot % 400 == 0 ? heap.collect_full() : heap.collect_young();
    }
    mutator.store(table, 100, Ref{});
    heap.collect_full();

    EXPECT_EQ(heap.value_of(mutator.load(table, 1)), 42);
    for (std::size_t slot = 200; slot < 1000; slot += 100)
      EXPECT_TRUE(heap.is_list(mutator.load(table, slot), 50));
    EXPECT_TRUE(heap.is_list(mutator.load(table, 0), 500));
  }
}

TEST_P(SharingPair, MarksAndUpdatesEverySlotOfAWritablePartOfManyStripes) {
  constexpr std::size_t kHolders = 40'000;
  {
    TestHeap heap{GetParam() + flags("dump")};
    const Local holders{heap.mutator(), heap.mutator().allocate_references(kHolders * 2)};
    for (std::size_t index = 0; index < kHolders; ++index)
      heap.mutator().store(holders, index, heap.new_node(0));
    write_archive(heap.mutator(), {{"holders", holders.get()}}, [](Ref) { return false; });
  }
  TestHeap heap{GetParam() + flags("on")};
  Mutator& mutator = heap.mutator();
  const Ref holders = find_shared(heap.heap(), "holders");
  for (std::size_t index = 0; index < kHolders; ++index) {
    mutator.store(mutator.load(holders, index), kRight, heap.new_node(1));
    mutator.store(holders, kHolders + index, heap.new_node(2));
  }

  heap.collect_full();
  heap.collect_full();

  std::int64_t sum = 0;
  for (std::size_t index = 0; index < kHolders; ++index) {
    sum += heap.value_of(mutator.load(mutator.load(holders, index), kRight)) +
           heap.value_of(mutator.load(holders, kHolders + index));
  }
  EXPECT_EQ(sum, kHolders * 3);
}

TEST_P(SharingPair, NeitherMovesNorFreesAnArchivedObject) {
  dump(GetParam());
  TestHeap heap{GetParam() + flags("on")};
  Mutator& mutator = heap.mutator();
  const Ref list = find_shared(heap.heap(), "list");
  const Local root{mutator, list};
  const Local weak{mutator, make_weak_reference(mutator, mutator.load(list, kLeft))};
  const Local ephemeron{mutator, make_ephemeron(mutator, list, heap.new_node(7))};
  const std::uint32_t hash = mutator.identity_hash(list);
  heap.collect_young();
  heap.collect_full();
  EXPECT_EQ(root.get(), list);
  EXPECT_TRUE(heap.is_in(SpaceRole::kSharedReadOnly, list));
  EXPECT_FALSE(is_cleared(mutator, weak));
  EXPECT_FALSE(is_cleared(mutator, ephemeron));
  EXPECT_EQ(mutator.identity_hash(list), hash);
}

TEST_F(Sharing, ACycleKeepsWhatIsStoredInTheWritablePartMeanwhile) {
  dump();
  Gate gate;
  CmsHeap heap{flags("on") + kCycleAfterEachPause, gate.hooks()};
  Mutator& mutator = heap.mutator();
  const Ref table = find_shared(heap.heap(), "table");
  mutator.store(table, 1, heap.new_list(2000));
  heap.run_to(gate, cms::Stage::kMark);
  Ref holder = mutator.load(table, 1);
  while (heap.value_of(holder) < 1998) holder = mutator.load(holder, kLeft);
  mutator.store(table, 2, mutator.load(holder, kLeft));
  mutator.store(holder, kLeft, Ref{});
  gate.open();
  heap.await_cycles(1);
  heap.collect_young();
  EXPECT_EQ(heap.value_of(mutator.load(table, 2)), 1999);
}

TEST_F(Sharing, AStoreStaysInItsOwnHeapAndHeapsOfAnySizeShareOneFile) {
  dump();
  const std::string before = contents();
  TestHeap first{flags("on")};
  first.mutator().store(find_shared(first.heap(), "table"), 0, Ref{});
  const BlockingRegion aside{first.mutator()};
  TestHeap second{flags("on") + "-Xmx8g"};
  EXPECT_EQ(second.mutator().load(find_shared(second.heap(), "table"), 0),
            find_shared(second.heap(), "list"));
  EXPECT_FALSE(find_shared(second.heap(), "null"));
  EXPECT_EQ(contents(), before);
}

TEST_F(Sharing, ANewArchiveLeavesAHeapWithTheOldOne) {
  dump();
  TestHeap heap{flags("on")};
  {
    const BlockingRegion aside{heap.mutator()};
    TestHeap writer{flags("dump")};
    write_archive(writer.mutator(), {}, [](Ref) { return true; });
  }
  EXPECT_TRUE(heap.is_list(find_shared(heap.heap(), "list"), 500));
}

TEST_F(Sharing, TheLongSpellingsDoTheSame) {
  const std::string file = "-XX:SharedArchiveFile=" + path();
  EXPECT_TRUE(wants_archive(TestHeap{file + " -XX:+DumpSharedSpaces"}.heap()));
  EXPECT_THROW(TestHeap{file + " -XX:+RequireSharedSpaces"}, ConfigError);
  dump();
  EXPECT_TRUE(runs_shared(TestHeap{kSmall + file}.heap()));
  EXPECT_FALSE(runs_shared(TestHeap{file + " -XX:-UseSharedSpaces"}.heap()));
  EXPECT_FALSE(runs_shared(TestHeap{file + " -Xshare:on -Xshare:off"}.heap()));
}

TEST_F(Sharing, ADumpThatFailsLeavesTheEarlierArchive) {
  dump();
  const std::string before = contents();
  EXPECT_THAT([&] { dump("-XX:SharedReadOnlySize=0"); },
              ThrowsMessage<ConfigError>(HasSubstr("SharedReadOnlySize=64k")));
  EXPECT_THAT([&] { dump("-XX:SharedReadWriteSize=0"); },
              ThrowsMessage<ConfigError>(HasSubstr("read write space")));

  TestHeap heap{flags("dump")};
  const Ref weak = make_weak_reference(heap.mutator(), heap.new_node(1));
  const auto write = [&](const std::vector<SharedRoot>& roots) {
    write_archive(heap.mutator(), roots, [](Ref) { return false; });
  };
  EXPECT_THAT([&] { write({{"weak", weak}}); }, ThrowsMessage<ConfigError>(HasSubstr("cannot be archived")));
  EXPECT_THAT(
      [&] {
        write({{"a", Ref{}}, {"a", Ref{}}});
      },
      ThrowsMessage<ConfigError>(HasSubstr(R"(named "a")")));
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder_}, {}), 1);
}

TEST_F(Sharing, RefusesAnArchiveThatIsStaleOrOfAnotherLayout) {
  expect_unusable("No such file");
  dump("", {.archive_identity = "1.0"});
  EXPECT_TRUE(runs_shared(TestHeap{flags("on"), {.archive_identity = "1.0"}}.heap()));
  expect_unusable("is stale", "", {.archive_identity = "1.1"});
  dump();
  expect_unusable("has 32-bit references", "-XX:-UseCompressedOops");
  expect_unusable("an alignment of 16", "-XX:ObjectAlignmentInBytes=16");
  expect_unusable("within reach", "-Xmx32760m");
}

TEST_F(Sharing, MapsAnotherIdentitysArchiveOnlyForAProgramThatTakesAny) {
  dump("", {.archive_identity = "1.0"});
  expect_unusable("another build of the program");
  EXPECT_TRUE(runs_shared(TestHeap{flags("on"), {.archive_identity = kAnyArchive}}.heap()));
}

TEST_F(Sharing, OpensAStoredArchiveThatHasNoIdentityAndSaysSo) {
  dump("", {.archive_identity = "x"});
  std::string file = contents();
  auto& preamble = *reinterpret_cast<detail::ArchivePreamble*>(file.data());
  std::memmove(&file[sizeof preamble], &file[sizeof preamble + 1], preamble.roots_size.count);
  preamble.identity_size = 0_B;
  preamble.checksum = detail::checksum_of(file);
  overwrite(file);

  TestHeap heap{flags("on")};

  EXPECT_TRUE(heap.is_list(find_shared(heap.heap(), "list"), 500));
  EXPECT_THAT(heap.heap().warnings(), testing::Contains(HasSubstr("does not say which program")));
}

TEST_F(Sharing, WideReferencesNeedTheirAddress) {
  const std::string wide = "-XX:-UseCompressedOops";
  dump(wide);
  TestHeap first{flags("on") + wide};
  EXPECT_EQ(first.space(SpaceRole::kSharedReadOnly).range.start, Address{} + 512_MiB);
  const BlockingRegion aside{first.mutator()};
  expect_unusable("needs the addresses from 0x20000000", wide);
}

TEST_F(Sharing, NamesEachKindOfDamage) {
  dump();
  const std::string whole = contents();
  const auto with_bit_flipped = [&](std::size_t at) {
    std::string bytes = whole;
    bytes[at] ^= 2;
    return bytes;
  };
  for (const auto& [bytes, why] : {std::pair{std::string{}, "is empty"},
                                   {"a text", "is no archive"},
                                   {whole.substr(0, 20), "cut short"},
                                   {whole.substr(0, whole.size() - 1), "cut short"},
                                   {whole + '\n', "checksum"},
                                   {with_bit_flipped(8), "has version 3"},
                                   {with_bit_flipped(70'000), "checksum"}}) {
    overwrite(bytes);
    expect_unusable(why);
  }
}

TEST_F(Sharing, DamageUnderARightChecksumIsRefusedOrHarmless) {
  dump();
  const std::string whole = contents();
  std::mt19937 random{1};
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    const std::size_t part = detail::kArchiveGrain.count * (random() % 3);
    bytes[part + (part == 0 ? 24 + random() % 160 : random() % 32)] ^= static_cast<char>(1 << random() % 8);
    const std::uint64_t checksum = detail::checksum_of(bytes);
    std::memcpy(&bytes[offsetof(detail::ArchivePreamble, checksum)], &checksum, sizeof checksum);
    overwrite(bytes);

    TestHeap heap{kSerial + flags("auto")};
    refused += static_cast<int>(!runs_shared(heap.heap()));
    const Local table{heap.mutator(), find_shared(heap.heap(), "table")};
    if (table && Mutator::kind(table) == Kind::kReferenceArray)
      heap.mutator().store(table, header_of(table.get()).payload() / 4_B - 1, heap.new_node(1));
    const std::size_t held = table && Mutator::kind(table) == Kind::kReferenceArray ? 1 : 0;
    heap.collect_full();  // The verifier walks it all.
    EXPECT_GE(heap.last().objects(), held);
  }
  EXPECT_GT(refused, 150);
}

TEST_F(Sharing, KeepsImmediatesForAHeapThatKnowsThem) {
  const std::string tagged = "-XX:GCImmediateBits=3 ";
  const Ref value = Ref::immediate(UINTPTR_MAX - 1);
  {
    TestHeap heap{flags("dump") + tagged};
    const Ref node = heap.new_node(1);
    heap.mutator().store(node, kRight, value);
    const auto is_immutable = [](Ref) { return false; };
    EXPECT_THROW(write_archive(heap.mutator(), {{"value", value}}, is_immutable), ConfigError);
    write_archive(heap.mutator(), {{"node", node}}, is_immutable);
  }
  expect_unusable("GCImmediateBits does not mark", "-XX:GCImmediateBits=1");
  TestHeap heap{flags("on") + tagged};
  heap.collect_full();
  EXPECT_EQ(heap.mutator().load(find_shared(heap.heap(), "node"), kRight), value);
}

}  // namespace
}  // namespace gclab::test
