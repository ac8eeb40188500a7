// The JSON type, declared only. A file that builds a value includes <nlohmann/json.hpp> itself.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::bench {

/// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// A document's array that may be too long to hold. Its elements are made one at a time, as it is written.
struct LongArray {
  using Append = FunctionRef<void(const Json&)>;

  std::string_view key;
  std::function<void(Append)> fill;
};

/// It replaces what is not UTF-8, as an argument or a name may be. An `indent` of -1 gives one line.
std::string json_text(const Json& json, int indent = -1);

Json null_if_empty(std::string_view text);

/// `Value` only puts off the use of Json until the caller has defined it.
template <class T, class Value = Json>
Value or_null(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}
Json or_null(std::optional<Bytes> size);

}  // namespace gclab::bench
