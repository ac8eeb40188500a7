#include <nlohmann/json.hpp>

#include <gclab/bench/base/json.hpp>

namespace gclab::bench {

Json null_if_empty(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json or_null(std::optional<Bytes> size) { return size ? Json(size->count) : Json(); }

}  // namespace gclab::bench
