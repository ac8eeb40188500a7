#include <nlohmann/json.hpp>

#include <gclab/bench/base/json.hpp>

namespace gclab::bench {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json null_if_empty(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json or_null(std::optional<Bytes> size) { return size ? Json(size->count) : Json(); }

}  // namespace gclab::bench
