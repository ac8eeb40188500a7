// The line after HotSpot's refusal, which says what to write instead.
#pragma once

#include <string>
#include <string_view>

#include <gclab/core/flags/flag_set.hpp>

namespace gclab::detail {

/// For an unknown argument that does not start with -XX:.
std::string advise_on_argument(const FlagSet& flags, std::string_view argument);
/// For a name that the set's dialect does not know.
std::string advise_on_name(const FlagSet& flags, std::string_view name);
/// For a known flag in the wrong form.
std::string advise_on_value(const FlagBase& flag);

/// Such as "-XX:NewSize=<size>" or "-XX:+UseTLAB".
std::string usage_of(const FlagBase& flag);

}  // namespace gclab::detail
