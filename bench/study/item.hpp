// A value of a study, which knows where it stands, so that any later check can name the line; and the
// dimensions that lists of them make.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {

struct Item {
  std::string text;
  std::string place;             ///< Such as "study.toml:4" or "--threads".
  std::filesystem::path folder;  ///< What it is relative to, if it is a path.

  std::string as_path() const { return std::filesystem::absolute(folder / text).lexically_normal(); }
  /// Throws ConfigError, with the place before the cause.
  [[noreturn]] void refuse(std::string_view cause) const;
  /// Both refuse what is not a number from `low` to `high`.
  std::int64_t integer(std::string_view what, std::int64_t low, std::int64_t high) const;
  double real(std::string_view what, double low, double high) const;
  /// The word of `choices` that it is, in any letter case.
  std::string choice(std::string_view what, const std::vector<std::string>& choices) const;
};

/// Puts the item's place before any refusal.
template <class Check>
auto checked_at(const Item& item, Check check) {
  try {
    return check();
  } catch (const ConfigError& error) {
    item.refuse(error.what());
  }
}

/// Each item's `meaning`, of which no two may have the same `identity`.
template <class Meaning, class Identity = std::identity>
auto meanings_of(const std::vector<Item>& items, Meaning meaning, Identity identity = {}) {
  std::vector<decltype(meaning(items[0]))> all;
  for (const Item& item : items) {
    auto value = meaning(item);
    if (const auto twin = std::ranges::find(all, std::invoke(identity, value), identity); twin != all.end())
      item.refuse('"' + item.text + R"(" is the same as ")" + items[twin - all.begin()].text + '"');
    all.push_back(std::move(value));
  }
  return all;
}

/// Each of the things so far, once with each of the values.
template <class Thing, class Values, class Apply>
void multiply(std::vector<Thing>& things, const Values& values, Apply apply) {
  std::vector<Thing> product;
  for (const Thing& thing : things) {
    for (const auto& value : values) apply(product.emplace_back(thing), value);
  }
  things = std::move(product);
}

inline std::vector<std::string> texts_of(const std::vector<Item>& items) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), &Item::text);
  return texts;
}

}  // namespace gclab::bench::study
