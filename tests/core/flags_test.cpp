// How HotSpot's flags are split and parsed, and what is said of those that are wrong.
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/options_files.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

struct SampleFlags : FlagGroup {
  SampleFlags() : FlagGroup{"Sample"} {}
  Flag<bool> eager{this, "EagerCopy", true, "help"};
  Flag<unsigned> weight{this, "Weight", 10, between(0, 100), "help"};
  Flag<std::int64_t> offset{this, "Offset", -1, "help"};
  Flag<double> share{this, "Share", 0.5, "help"};
  Flag<Bytes> chunk{this, "ChunkSize", 4_KiB, at_least(1024), "help"};
  Flag<std::string> order{this, "Order", "depth", one_of({"depth", "breadth"}), "help"};
  Flag<bool> old_only{{this, Dialect::kJdk7}, "OldOnly", false, "help"};
  Flag<bool> new_only{{this, Dialect::kJdk8}, "NewOnly", false, "help"};
  Flag<bool> risky{{this, std::nullopt, true}, "Risky", false, "help"};
};

struct IdleFlags : FlagGroup {
  IdleFlags() : FlagGroup{"Idle", "nothing reads it"} {}
  Flag<unsigned> idle{this, "Idle", 0, ""};
  Flag<unsigned> weight{this, "Weight", 0, ""};
};

FlagSet parsed(std::string_view line, Dialect dialect = Dialect::kJdk8) {
  FlagSet flags{dialect};
  flags.add<IdleFlags>();
  flags.add<SampleFlags>();
  flags.add<LogFlags>();
  flags.parse(split_flags(line));
  return flags;
}

std::string refusal(std::string_view line, Dialect dialect = Dialect::kJdk8) {
  try {
    parsed(line, dialect);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Flags, ReadEveryType) {
  const FlagSet flags =
      parsed("-XX:-EagerCopy -XX:Weight=7 -XX:Offset=-2k -XX:Share=12.25 -XX:ChunkSize=3G -XX:Order=breadth");
  const auto& sample = flags.get<SampleFlags>();
  EXPECT_FALSE(*sample.eager);
  EXPECT_EQ(*sample.weight, 7U);
  EXPECT_EQ(*sample.offset, -2048);
  EXPECT_EQ(*sample.share, 12.25);
  EXPECT_EQ(*sample.chunk, 3_GiB);
  EXPECT_EQ(*sample.order, "breadth");
}

TEST(Flags, KnowWhereTheirValueCameFrom) {
  FlagSet flags = parsed("-XX:Weight=10");
  auto& sample = flags.get<SampleFlags>();
  EXPECT_EQ(sample.eager.origin(), FlagOrigin::kDefault);
  EXPECT_TRUE(sample.weight.given());

  sample.weight.derive(3);

  EXPECT_EQ(sample.weight.origin(), FlagOrigin::kDerived);
  EXPECT_EQ(*sample.weight, 3U);
  EXPECT_EQ(sample.weight.request(), 10U);
}

TEST(Flags, CheckOnlyTheLastSettingAgainstTheLimits) {
  EXPECT_EQ(*parsed("-XX:Weight=101 -XX:Weight=5").get<SampleFlags>().weight, 5U);
  EXPECT_EQ(refusal("-XX:Weight=5 -XX:Weight=101"), "Weight of 101 is invalid; must be between 0 and 100");
  EXPECT_EQ(refusal("-XX:ChunkSize=8"), "ChunkSize of 8 is invalid; must be at least 1024");
  EXPECT_EQ(refusal("-XX:Order=up"), "Order of up is invalid; must be one of depth, breadth");
}

TEST(Flags, RefuseMalformedValuesRatherThanMisreadThem) {
  for (const std::string option : {"Weight", "Weight=", "Weight=-1", "Weight=4g", "Weight=0x10", "Share=75%",
                                   "Share=-1.0", "Share=nan", "Share=7,5", "ChunkSize=1gb", "ChunkSize=1.5g",
                                   "ChunkSize=16777216t", "ChunkSize=18446744073709551616"}) {
    EXPECT_THAT(refusal("-XX:" + option), StartsWith("Improperly specified VM option '" + option + "'\n"));
  }
  EXPECT_THAT(refusal("-XX:EagerCopy=true"),
              StartsWith("Missing +/- setting for VM option 'EagerCopy=true'"));
  EXPECT_THAT(refusal("-XX:+Weight"), StartsWith("Unexpected +/- setting in VM option 'Weight'"));
}

TEST(Flags, SuggestWhatASlipWasMeantToBe) {
  EXPECT_EQ(refusal("-XX:Wieght=3"), "Unrecognized VM option 'Wieght=3'\nDid you mean '-XX:Weight=<uint>'?");
  EXPECT_THAT(refusal("-XX:+eagercopy"), HasSubstr("'-XX:+EagerCopy'"));
  EXPECT_THAT(refusal("-xx:+EagerCopy"), HasSubstr("Did you mean '-XX:+EagerCopy'"));
  EXPECT_THAT(refusal("-XX:+NothingOfTheKind"), HasSubstr("gclab flags"));
  EXPECT_THAT(refusal("\u2013XX:+EagerCopy"), HasSubstr("typographic dash"));
}

TEST(Flags, NameWhatPastingDidToThemAndAreNeverDroppedOrMisreadForIt) {
  for (const auto& [line, cause] : {std::pair{"\u2013Xloggc:a", "typographic dash"},
                                    {"-XX:\u2212EagerCopy", "typographic dash"},
                                    {"-XX:Offset=\u22121", "typographic dash"},
                                    {"-XX:Weight=\u201C1\u201D", "curly quotes"},
                                    {"-Xlog:gc\u00A0*", "no-break space"},
                                    {"-Xloggc:a.log\u00A0-XX:+EagerCopy", "no-break space"},
                                    {"'-Xloggc:a.log\r'", "carriage return"}}) {
    EXPECT_THAT(refusal(line), HasSubstr(cause));
    EXPECT_THAT(refusal(std::string{"-XX:+IgnoreUnrecognizedVMOptions "} + line), HasSubstr(cause));
  }
  EXPECT_EQ(parsed("-Xloggc:a\u2013b\u00A0c.log").get<LogFlags>().file, "a\u2013b\u00A0c.log");
}

TEST(Flags, DropUnknownOnesIfToldToAnywhereOnTheLine) {
  const FlagSet flags = parsed("-Xfoo -XX:+Nope -XX:Weight=x -XX:+OldOnly -XX:+IgnoreUnrecognizedVMOptions");
  EXPECT_FALSE(flags.get<SampleFlags>().weight.given());
  EXPECT_THAT(flags.warnings(), IsEmpty());
}

TEST(Flags, FollowTheirDialect) {
  EXPECT_THAT(parsed("-XX:+OldOnly").warnings(),
              ElementsAre("ignoring option OldOnly; support was removed in 8.0"));
  EXPECT_TRUE(*parsed("-XX:+OldOnly", Dialect::kJdk7).get<SampleFlags>().old_only);
  EXPECT_THAT(refusal("-XX:+NewOnly", Dialect::kJdk7), StartsWith("Unrecognized VM option 'NewOnly'"));
}

TEST(Flags, NeedAnEarlierUnlockingIfExperimental) {
  EXPECT_TRUE(*parsed("-XX:+UnlockExperimentalVMOptions -XX:+Risky").get<SampleFlags>().risky);
  EXPECT_THAT(refusal("-XX:+Risky -XX:+UnlockExperimentalVMOptions"), HasSubstr("is experimental"));
}

TEST(Flags, EarnANoteOnlyIfNoGroupHonoursThem) {
  EXPECT_THAT(parsed("-XX:Idle=1 -XX:Weight=1").warnings(),
              ElementsAre("-XX:Idle=1 has no effect: nothing reads it"));
}

TEST(Flags, MayNotBeHonouredTwice) {
  struct RivalFlags : FlagGroup {
    RivalFlags() : FlagGroup{"Rival"} {}
    Flag<bool> eager{this, "EagerCopy", false, "help"};
  };
  FlagSet flags = parsed("");
  EXPECT_EQ(&flags.add<SampleFlags>(), &flags.get<SampleFlags>());
  EXPECT_THROW(flags.add<RivalFlags>(), ConfigError);
}

TEST(Flags, AreSetByTheSpellingsThatTheirGroupDeclares) {
  const FlagSet flags = parsed("-Xloggc:a.log -XX:-PrintGCTimeStamps -Xlog:gc*");
  const auto& log = flags.get<LogFlags>();
  EXPECT_EQ(log.file, "a.log");
  EXPECT_TRUE(*log.print_gc);
  EXPECT_FALSE(*log.print_gc_time_stamps);
  EXPECT_EQ(log.unified.size(), 1);
}

TEST(Flags, ComeFromAJavaLineAndItsFiles) {
  const std::string file = testing::TempDir() + "flags-test.args";
  std::ofstream{file} << "-XX:Share=75\n-XX:Weight=101";
  const FlagSet flags = parsed("java '@" + file + "' -XX:Weight=5 -jar app.jar -XX:Weight=6");
  EXPECT_EQ(*flags.get<SampleFlags>().share, 75);
  EXPECT_EQ(*flags.get<SampleFlags>().weight, 5U);
  EXPECT_THAT(refusal("'@" + file + "'"), StartsWith(file + ":2: Weight of 101 is invalid"));
  std::filesystem::remove(file);
}

TEST(ExpandOptions, GivesWordsThatStandAloneWithoutCheckingThem) {
  const auto words = detail::expand_options(split_flags("java -cp a --add-opens b -mx1g -XX:+Any Main -c"));
  EXPECT_THAT(words, ElementsAre("-Djava.class.path=a", "--add-opens=b", "-Xmx1g", "-XX:+Any"));
  EXPECT_EQ(detail::expand_options(words), words);
}

TEST(SplitFlags, ReadsALineAsAScriptHoldsIt) {
  EXPECT_THAT(split_flags("\xEF\xBB\xBF -a \\\r\n\t-b=\"kill -9 %p\" '-c \"d\"'\r\n"),
              ElementsAre("-a", "-b=kill -9 %p", "-c \"d\""));
  EXPECT_THROW(split_flags("-a='b"), ConfigError);
}

}  // namespace
}  // namespace gclab
