// The second names that options have, so that each is declared only once.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gclab::detail {

/// The one spelling of a class path that is a single word for every JDK.
inline constexpr std::string_view kClassPath = "-Djava.class.path=";

/// The options that `option` stands for: most often, itself. A launcher's option has its value after "=".
std::vector<std::string> todays_spelling(const std::string& option);

}  // namespace gclab::detail
