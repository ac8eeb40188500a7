// A value of a study, which knows where it stands, so that any later check can name the line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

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

}  // namespace gclab::bench::study
