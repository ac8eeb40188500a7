// HotSpot flags that gclab reads but does not act on, so that a real program's flag line works as pasted.
//
// Using one earns a note. A group that declares the same name as an honoured flag takes it over.
#include <deque>
#include <limits>
#include <utility>

#include <gclab/collectors/hotspot/sizing/rules.hpp>

namespace gclab::sizing {
namespace {

using Count = std::uint64_t;
constexpr Count kUnlimited = std::numeric_limits<Count>::max();

/// A group whose flags nothing reads, so that they need no members.
class InertGroup : public FlagGroup {
 protected:
  using FlagGroup::FlagGroup;

  template <class T>
  void accept(FlagScope scope, std::initializer_list<std::pair<const char*, T>> defaults) {
    for (const auto& [name, value] : defaults) {
      owned_.push_back(std::make_unique<Flag<T>>(scope, name, value, ""));
    }
  }
  void accept_spelling(std::string_view syntax) { spelled_.emplace_back(this, syntax, no_effect_reason()); }

 private:
  std::vector<std::unique_ptr<FlagBase>> owned_;
  std::deque<FlagSpelling> spelled_;
};

// clang-format off
struct InertBarrierFlags : InertGroup {
  InertBarrierFlags() : InertGroup{"Barriers", "gclab's barrier has a filter of its own"} {
    accept<bool>(this, {{"UseCondCardMark", false}});
  }
};

struct InertIncrementalFlags : InertGroup {
  InertIncrementalFlags()
      : InertGroup{"Incremental CMS", "gclab has no incremental mode, so pauses and pacing will differ"} {
    accept<bool>(this, {{"CMSIncrementalMode", false}, {"CMSIncrementalPacing", true}});
    accept<Count>(this, {{"CMSIncrementalDutyCycle", 10}, {"CMSIncrementalDutyCycleMin", 0}});
  }
};

struct InertCmsFlags : InertGroup {
  InertCmsFlags() : InertGroup{"CMS's variants", "gclab's CMS has only one way to do this"} {
    accept<std::int64_t>(this, {{"CMSDictionaryChoice", 0}});
    accept<bool>(this, {{"CMSEdenChunksRecordAlways", true}});
  }
};

struct InertG1Flags : InertGroup {
  InertG1Flags() : InertGroup{"G1's variants", "gclab's G1 refines without a budget, and knows no strings"} {
    accept<Count>(this, {{"G1RSetUpdatingPauseTimePercent", 10}});
    accept<bool>({this, Dialect::kJdk8}, {{"UseStringDeduplication", false}});
  }
};

struct InertLogFlags : InertGroup {
  InertLogFlags() : InertGroup{"Further logs", "gclab's log does not have this feature"} {
    accept<bool>(this, {{"PrintPromotionFailure", false}, {"PrintReferenceGC", false}});
  }
};

struct InertClassFlags : InertGroup {
  InertClassFlags() : InertGroup{"Classes", "gclab loads no classes"} {
    accept<Bytes>({this, Dialect::kJdk8}, {{"MetaspaceSize", 21810376_B}, {"MaxMetaspaceSize", {kUnlimited}}});
    accept<Count>({this, Dialect::kJdk8}, {{"MinMetaspaceFreeRatio", 40}, {"MaxMetaspaceFreeRatio", 70}});
  }
};

struct InertFailureFlags : InertGroup {
  InertFailureFlags() : InertGroup{"Failure handling", "gclab only reports a failure"} {
    accept<bool>(this, {{"HeapDumpOnOutOfMemoryError", false}});
    accept<bool>({this, Dialect::kJdk8}, {{"ExitOnOutOfMemoryError", false}, {"CrashOnOutOfMemoryError", false}});
    accept<std::string>(this, {{"HeapDumpPath", ""}, {"ErrorFile", ""}, {"OnOutOfMemoryError", ""}});
  }
};

struct InertJvmFlags : InertGroup {
  InertJvmFlags() : InertGroup{"The rest of a JVM", "it concerns a part of the JVM that gclab lacks"} {
    for (const char* syntax : {"-server", "-client", "-d64", "-ea", "-ea:<package>", "-da", "-da:<package>", "-esa",
                               "-D<property>", "-Xss<size>", "-Xint", "-Xcomp", "-Xmixed", "-Xbatch", "-Xrs", "-Xdebug",
                               "-Xnoclassgc", "-Xverify:<mode>", "-Xrunjdwp:<options>",
                               "-Xbootclasspath<path>", "-verbose:class", "-javaagent:<jar>", "-agentlib:<name>",
                               "-agentpath:<path>"}) {
      accept_spelling(syntax);
    }
    accept<bool>(this, {{"UnlockDiagnosticVMOptions", false}, {"AggressiveOpts", false},
                        {"UseBiasedLocking", true}, {"UseThreadPriorities", true}, {"TieredCompilation", true},
                        {"PerfDisableSharedMem", false}, {"OmitStackTraceInFastThrow", true}});
    accept<Count>(this, {{"ThreadPriorityPolicy", 0}, {"StringTableSize", 60013}, {"MaxInlineLevel", 9}});
    accept<Bytes>(this, {{"MaxDirectMemorySize", 0_B}, {"ReservedCodeCacheSize", 48_MiB}});
  }
};
// clang-format on

}  // namespace

void add_inert_flags(FlagSet& flags) {
  flags.add<InertBarrierFlags>();
  flags.add<InertIncrementalFlags>();
  flags.add<InertCmsFlags>();
  flags.add<InertG1Flags>();
  flags.add<InertLogFlags>();
  flags.add<InertClassFlags>();
  flags.add<InertFailureFlags>();
  flags.add<InertJvmFlags>();
}

}  // namespace gclab::sizing
