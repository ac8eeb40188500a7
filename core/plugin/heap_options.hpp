// What an embedder says of a heap that it makes.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/flags/flag.hpp>

namespace gclab {

namespace detail {
/// Hidden, so that each executable and library has its own.
[[gnu::visibility("hidden")]] inline constexpr char kInThisModule = 0;
}  // namespace detail

/// An archive_identity for a program that takes no object from the archive, and so can map any.
inline constexpr const char* kAnyArchive = "*";

struct HeapOptions {
  std::vector<std::string> flags{};  ///< HotSpot's, one to an element.
  Dialect dialect = Dialect::kJdk8;
  /// Pin each worker to a CPU of its own, if there are enough. Flags on pinning override it.
  bool pin_workers = false;
  /// Give each worker's figures a timeline.
  bool record_timelines = false;
  std::FILE* log = stdout;  ///< Where GC logs go, unless a flag names a file.
  /// Hears once why a log or the counters failed to be written; it must not use the heap. If empty,
  /// standard error does.
  std::function<void(std::string_view message)> on_log_failure{};
  /// Replaces real time for the size policy and the overhead limit, which makes them repeatable. It gives the
  /// seconds since the heap was made, and is read at the start and at the end of each collection.
  std::function<double()> policy_clock{};
  /// What a shared archive's objects are built from, such as the runtime's version. An archive that was
  /// written under another is stale. If empty, it is the build of the program.
  std::string archive_identity{};
  /// For heaps that share their logs' files: write at the end of each, and neither rename nor rotate it.
  bool append_to_logs = false;
  /// Lies in the executable or library that made these options, which is part of that build.
  const void* caller = &detail::kInThisModule;
};

}  // namespace gclab
