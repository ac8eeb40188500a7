// The grammar of -Xlog:[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]], and what it comes to.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/logs/log_files.hpp>

namespace gclab::detail {

/// An output that is set to a level takes the lines of that level and of those before it.
enum class LogLevel : std::uint8_t { kOff, kError, kWarning, kInfo, kDebug, kTrace };
inline constexpr std::array<std::string_view, 6> kLevelNames{"off",  "error", "warning",
                                                             "info", "debug", "trace"};

/// The sets of tags under which gclab has something to say.
enum class TagSet : std::uint8_t {
  kGc,
  kInit,
  kStart,
  kHeap,
  kPromotion,
  kCpu,
  kExit,
  kAge,
  kPhases,
  kMarking,
  kMetaspace,
  kTask
};
struct TagSetRow {
  std::string_view tags;
  LogLevel first_level = LogLevel::kInfo;  ///< The lowest that shows a line.
};
inline constexpr std::array<TagSetRow, 12> kTagSets{{{"gc"},
                                                     {"gc,init"},
                                                     {"gc,start"},
                                                     {"gc,heap"},
                                                     {"gc,promotion"},
                                                     {"gc,cpu"},
                                                     {"gc,heap,exit"},
                                                     {"gc,age", LogLevel::kDebug},
                                                     {"gc,phases"},
                                                     {"gc,marking"},
                                                     {"gc,metaspace"},
                                                     {"gc,task"}}};

/// In the order in which a line shows them.
enum class Decorator : std::uint8_t {
  kTime,
  kUtcTime,
  kUptime,
  kTimeMillis,
  kUptimeMillis,
  kTimeNanos,
  kUptimeNanos,
  kHostName,
  kPid,
  kTid,
  kLevel,
  kTags,
};

struct XlogOutput {
  std::string path;                                ///< With its %p and %t.
  std::array<LogLevel, kTagSets.size()> levels{};  ///< By TagSet.
  std::set<Decorator> decorators;
  LogRotation rotation{};

  bool shows(TagSet tags, LogLevel level) const { return level <= levels.at(static_cast<std::size_t>(tags)); }
};

/// Applies what follows "-Xlog:" to `outputs`, with a note for each part that has no effect.
/// Throws ConfigError.
void apply_xlog(std::string_view value, std::vector<XlogOutput>& outputs, std::vector<std::string>& notes);

}  // namespace gclab::detail
