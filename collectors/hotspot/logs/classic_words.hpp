// The pieces of the classic log that are the same under every layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/logs/log_clock.hpp>
#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/flags/flag_set.hpp>

namespace gclab::detail {

std::string as_lines(const std::vector<std::string>& rows);
/// Such as ", 0.0012345 secs]".
std::string closing(double seconds);
/// The "[Times: ...]" that ends a line.
std::string cpu_times(double user, double system, double real);

/// For JDK 8's full collections. gclab loads no classes.
inline constexpr std::string_view kMetaspacePart = ", [Metaspace: 0K->0K(0K)]";

/// The collection's steps, and then those of HotSpot's that gclab has no work for, which take no time.
std::vector<CollectionStep> steps_of(const CollectionEvent& collection, const std::vector<const char*>& idle);

/// Those that depend on the flags. Each is empty unless they ask for it.
struct ClassicWords {
  ClassicWords(const FlagSet& all_flags, LogClock log_clock)
      : flags{all_flags.get<LogFlags>()}, jdk7{all_flags.dialect() == Dialect::kJdk7}, clock{log_clock} {}

  std::string stamp(double seconds) const;
  /// Such as " (Allocation Failure)".
  std::string because(Cause cause) const;
  std::string tenuring(const CollectionEvent& collection) const;
  /// A part of a record with a time of its own, such as "[GC ref-proc, 0.0000850 secs]".
  std::string step(const CollectionStep& step) const;

  const LogFlags& flags;
  bool jdk7;
  LogClock clock;
};

}  // namespace gclab::detail
