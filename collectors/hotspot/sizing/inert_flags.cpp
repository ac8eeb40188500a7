// HotSpot flags that gclab reads but does not act on, so that a real program's flag line works as pasted.
//
// Using one earns a note. A group that declares the same name as an honoured flag takes it over.
#include <gclab/collectors/hotspot/sizing/rules.hpp>
#include <gclab/core/flags/inert_group.hpp>
#include <gclab/core/flags/launcher.hpp>

namespace gclab::sizing {

// clang-format off
void add_inert_flags(FlagSet& flags) {
  using Count = std::uint64_t;
  using detail::InertGroup;
  constexpr Dialect kJdk8 = Dialect::kJdk8;
  const auto group = [&](const char* title, const char* reason) -> InertGroup& {
    return static_cast<InertGroup&>(flags.adopt(std::make_unique<InertGroup>(title, reason)));
  };

  group("Barriers", "gclab's barrier has a filter of its own").accept<bool>({{"UseCondCardMark", false}});
  group("Incremental CMS", "gclab has no incremental mode, so pauses and pacing will differ")
      .accept<bool>({{"CMSIncrementalMode", false}, {"CMSIncrementalPacing", true}})
      .accept<Count>({{"CMSIncrementalDutyCycle", 10}, {"CMSIncrementalDutyCycleMin", 0}});
  group("CMS's variants", "gclab's CMS has only one way to do this")
      .accept<std::int64_t>({{"CMSDictionaryChoice", 0}})
      .accept<bool>({{"CMSEdenChunksRecordAlways", true}});
  group("G1's variants", "gclab's G1 refines without a budget, and knows no strings")
      .accept<Count>({{"G1RSetUpdatingPauseTimePercent", 10}})
      .accept<bool>({{"UseStringDeduplication", false}}, kJdk8);
  group("G1's periodic cycles", "gclab's G1 starts no cycle by the clock, so an idle heap does not shrink")
      .accept<Count>({{"G1PeriodicGCInterval", 0}}, kJdk8)
      .accept<double>({{"G1PeriodicGCSystemLoadThreshold", 0.0}}, kJdk8)
      .accept<bool>({{"G1PeriodicGCInvokesConcurrent", true}}, kJdk8);
  group("Other collectors", "gclab lacks these, and refuses to turn one on")
      .accept<bool>({{"UseZGC", false}, {"UseEpsilonGC", false}}, kJdk8);
  group("Further logs", "gclab's log does not have this feature")
      .accept<bool>({{"PrintPromotionFailure", false}, {"PrintReferenceGC", false}});
  group("Classes", "gclab loads no classes")
      .accept<Bytes>({{"MetaspaceSize", 21810376_B}, {"MaxMetaspaceSize", Bytes{SIZE_MAX}}}, kJdk8)
      .accept<Count>({{"MinMetaspaceFreeRatio", 40}, {"MaxMetaspaceFreeRatio", 70}}, kJdk8);
  group("Failure handling", "gclab only reports a failure")
      .accept<bool>({{"HeapDumpOnOutOfMemoryError", false}})
      .accept<bool>({{"ExitOnOutOfMemoryError", false}, {"CrashOnOutOfMemoryError", false}}, kJdk8)
      .accept<std::string>({{"HeapDumpPath", ""}, {"ErrorFile", ""}, {"OnOutOfMemoryError", ""}});
  group("The rest of a JVM", "it concerns a part of the JVM that gclab lacks")
      .accept<bool>({{"UnlockDiagnosticVMOptions", false}, {"AggressiveOpts", false}, {"UseBiasedLocking", true},
                     {"UseThreadPriorities", true}, {"TieredCompilation", true}, {"PerfDisableSharedMem", false},
                     {"OmitStackTraceInFastThrow", true}})
      .accept<Count>({{"ThreadPriorityPolicy", 0}, {"StringTableSize", 60013}, {"MaxInlineLevel", 9}})
      .accept<Bytes>({{"MaxDirectMemorySize", 0_B}, {"ReservedCodeCacheSize", 48_MiB}})
      .accept_spellings({"-server", "-client", "-d64", "-Xss<size>", "-Xoss<size>", "-Xint", "-Xcomp", "-Xmixed",
                         "-Xbatch", "-Xmaxjitcodesize<size>", "-Xrs", "-Xdebug", "-Xnoagent", "-Xrun<library>", "-Xprof",
                         "-Xnoclassgc", "-noclassgc", "-Xverify", "-Xverify:<mode>", "-verify", "-verifyremote",
                         "-noverify", "-Xfuture", "-Xcheck:jni", "-Xconcurrentio", "-Xusealtsigs", "-Xoptimize",
                         "-Xsqnopause", "-Xboundthreads", "-verbose", "-verbose:class", "-verbose:jni", "-verbose:module",
                         "-XX:StartFlightRecording<options>", "-XX:FlightRecorderOptions<options>"});
  InertGroup& launcher = group("The launcher", "gclab runs no Java program");
  launcher.accept_spellings({"-D<property>", "-ea", "-ea:<package>", "-da", "-da:<package>", "-esa", "-dsa",
                             "-enableassertions", "-enableassertions:<package>", "-disableassertions",
                             "-disableassertions:<package>", "-enablesystemassertions", "-disablesystemassertions",
                             "-javaagent:<jar>", "-agentlib:<name>", "-agentpath:<path>", "-Xbootclasspath<path>",
                             "-showversion", "-XshowSettings<what>", "-Xdiag", "-splash:<image>", "-Xdock:<setting>",
                             "-XstartOnFirstThread"});
  for (const std::string& syntax : detail::long_launcher_options()) launcher.accept_spellings({syntax});
}
// clang-format on

}  // namespace gclab::sizing
