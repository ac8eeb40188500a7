// The JSON type, declared only. A file that builds a value includes <nlohmann/json.hpp> itself.
#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace gclab::bench {

/// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

Json null_if_empty(std::string_view text);

}  // namespace gclab::bench
