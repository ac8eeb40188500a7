// Logs as an embedder and a plug-in meet them. tests/cli/log_format_test.py holds them to HotSpot's.
#include <cstdio>
#include <filesystem>
#include <locale>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <unistd.h>

#include <gclab/plugin.hpp>

#include "support/hoarder.hpp"
#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
using Work = std::function<void(Mutator&)>;

void collect_young(Mutator& mutator) { mutator.collect(Collection::kYoung); }

void run(const std::string& flags, std::FILE* log, const Work& work,
         const Registry& registry = builtin_collectors()) {
  Heap heap{registry, {.flags = split_flags("-Xmx8m " + flags), .log = log}};
  Mutator mutator{heap};
  work(mutator);
}

std::string text_of(const File& file) {
  std::string text(std::ftell(file.get()), '\0');
  std::rewind(file.get());
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  return text;
}

std::string log_of(const std::string& flags, const Work& work = collect_young,
                   const Registry& registry = builtin_collectors()) {
  const File file{std::tmpfile(), std::fclose};
  run(flags, file.get(), work, registry);
  return text_of(file);
}

TEST(Log, IsEmptyWithoutAFlag) { EXPECT_EQ(log_of(""), ""); }

TEST(Log, SaysHowReferencesAreCompressed) {
  const std::string flag = "-XX:+PrintCompressedOopsMode ";
  EXPECT_THAT(
      log_of(flag + "-XX:HeapBaseMinAddress=256m"),
      MatchesRegex("heap address: 0x00000000[0-9a-f]{8}, size: 8 MB, Compressed Oops mode: 32-bit\n"));
  EXPECT_THAT(log_of(flag + "-XX:HeapBaseMinAddress=1t -XX:ObjectAlignmentInBytes=16"),
              MatchesRegex("Protected page at the reserved heap base: 0x[0-9a-f]{16} / 2097152 bytes\n"
                           "heap address: .* mode: Non-zero based:0x[0-9a-f]{16}, Oop shift amount: 4\n"));
  EXPECT_EQ(log_of(flag + "-XX:-UseCompressedOops"), "");
}

TEST(Log, GivesTheSurvivorsOfEachAge) {
  const std::string log = log_of("-XX:+UseSerialGC -XX:+PrintTenuringDistribution", [](Mutator& mutator) {
    const Local elder{mutator, mutator.allocate_array<std::byte>(992)};
    collect_young(mutator);
    collect_young(mutator);
    const Local newcomer{mutator, mutator.allocate_array<std::byte>(192)};
    collect_young(mutator);
  });
  EXPECT_THAT(log, testing::EndsWith("new threshold 15 (max 15)\n"
                                     "- age   1:        200 bytes,        200 total\n"
                                     "- age   3:       1000 bytes,       1200 total\n"));
}

TEST(Log, CountsAVmOperationAsStoppedTimeButNoCollection) {
  struct Nothing final : VmOperation {
    void run(const ObjectAccess& /*objects*/) override {}
  } operation;
  EXPECT_THAT(log_of("-verbose:gc -XX:+PrintGCApplicationStoppedTime",
                     [&](Mutator& mutator) { mutator.execute(operation); }),
              MatchesRegex("Total time for which application threads were stopped: [^\n]*\n"));
}

TEST(Log, KeepsItsDecimalPointInAnyLocale) {
  struct German final : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale previous = std::locale::global({std::locale::classic(), new German});
  const std::string log = log_of(
      "-XX:+UseSerialGC -Xms8m -Xlog:gc* -XX:+PrintGCDetails -XX:+PrintGCTimeStamps -XX:+PrintGCDateStamps "
      "-XX:+PrintTenuringDistribution -XX:+PrintGCApplicationStoppedTime "
      "-XX:+PrintGCApplicationConcurrentTime");
  std::locale::global(previous);

  EXPECT_THAT(log, AllOf(ContainsRegex(R"(\([0-9]{4}K\), [0-9]+\.[0-9]{7} secs)"),
                         ContainsRegex(R"([0-9]\.[0-9]{3}ms)"), Not(ContainsRegex("[0-9],[0-9]"))));
}

TEST(Log, KeepsEachEventWholeWhenTwoHeapsShareAStream) {
  constexpr int kPauses = 200;
  const File file{std::tmpfile(), std::fclose};
  const auto collect_often = [&](const std::string& collector) {
    run(collector + " -XX:+PrintHeapAtGC -verbose:gc", file.get(), [](Mutator& mutator) {
      for (int pause = 0; pause < kPauses; ++pause) collect_young(mutator);
    });
  };
  {
    const std::jthread other{collect_often, "-XX:+UseSerialGC"};
    collect_often("-XX:+UseParNewGC -XX:ParallelGCThreads=1");
  }

  const std::regex whole{
      R"(\{Heap before GC invocations=(\d+) .*\n (def|par) new .*\n(?: .*\n){7}\[GC .* secs\]\n)"
      R"(Heap after .*\n \2 new .*\n(?: .*\n){7})"};
  std::map<std::string, int> seen;
  std::istringstream log{text_of(file)};
  for (std::string event; std::getline(log >> std::ws, event, '}');) {
    std::smatch parts;
    ASSERT_TRUE(std::regex_match(event, parts, whole)) << event;
    EXPECT_EQ(std::stoi(parts[1]), seen[parts[2]]++);
  }
  EXPECT_THAT(seen, ElementsAre(testing::Pair("def", kPauses), testing::Pair("par", kPauses)));
}

TEST(Log, TellsTheEmbedderOnceThatItCannotBeWritten) {
  const File read_only{std::fopen("/dev/null", "r"), std::fclose};
  std::vector<std::string> failures;
  Heap heap{builtin_collectors(),
            {.flags = {"-Xmx8m", "-verbose:gc"},
             .log = read_only.get(),
             .on_log_failure = [&](std::string_view message) { failures.emplace_back(message); }}};
  Mutator mutator{heap};
  collect_young(mutator);
  collect_young(mutator);
  EXPECT_THAT(failures, ElementsAre(StartsWith("cannot write the GC log: ")));
}

TEST(Log, RotatesInItsOwnFolderAfterTheProcessHasLeftIt) {
  namespace fs = std::filesystem;
  const fs::path home = fs::current_path();
  const fs::path folder = testing::TempDir() + "rotation-" + std::to_string(getpid());
  fs::create_directories(folder / "elsewhere");
  fs::current_path(folder);
  run("-Xlog:gc:gc.log::filesize=1", stdout, [](Mutator& mutator) {
    fs::current_path("elsewhere");
    collect_young(mutator);
  });
  fs::current_path(home);
  EXPECT_TRUE(fs::exists(folder / "gc.log.0"));
  EXPECT_TRUE(fs::is_empty(folder / "elsewhere"));
  fs::remove_all(folder);
}

TEST(Log, ShowsAPlugInWithTheSpacesThatItHas) {
  Registry registry = builtin_collectors();
  registry.add<Hoarder>("hoarder", "");
  const auto both_kinds = [](Mutator& mutator) {
    mutator.collect(Collection::kYoung);
    mutator.collect(Collection::kFull);
  };
  EXPECT_THAT(log_of("-XX:GCCollector=hoarder -XX:+PrintGCDetails -Xlog:gc*", both_kinds, registry),
              AllOf(HasSubstr("] Using hoarder\n"), HasSubstr("[GC (System.gc()) [DefNew: 0K->0K(8192K), "),
                    HasSubstr("[Full GC (System.gc())  0K->0K(8192K), "), HasSubstr("  eden space 8192K"),
                    Not(HasSubstr("enured"))));
}

TEST(Log, UsesTheNamesThatAPlugInSupplies) {
  Registry registry = builtin_collectors();
  registry.add<Hoarder>(
      "hoarder", "",
      {.log_style = {.title = "Hoard", .layout = LogLayout::kFlat, .young = {"Pile", "the pile"}}});
  EXPECT_THAT(log_of("-XX:GCCollector=hoarder -XX:+PrintGCDetails -Xlog:gc", collect_young, registry),
              AllOf(HasSubstr("] Using Hoard\n"), HasSubstr("[Pile: 0K->0K(8192K)] "),
                    HasSubstr("\n the pile        total 8192K")));
}

}  // namespace
}  // namespace gclab::test
