// A TOML file's values as Items. A value that has no place in a file came from the option of its key's name.
// All of these throw ConfigError.
#pragma once

#include <optional>

#include <toml++/toml.h>

#include <gclab/bench/study/item.hpp>

namespace gclab::bench::study {

/// Of a study's text, which a refusal calls `name`.
void check_limits(std::string_view text, std::string_view name);
/// However an editor has saved it.
toml::table parse_file(const std::string& path);
std::string text_of(const toml::table& table);

Item item_at(const toml::source_region& source, std::string_view key, std::string text);
/// Refuses unknown keys, and gives the others their usual spelling.
void settle_keys(toml::table& table, const std::vector<std::string>& keys);

Item scalar_of(const toml::node& node, std::string_view key);
std::optional<Item> scalar_in(const toml::table& table, std::string_view key);
/// A single value counts as a list of one, and a null node as an empty list.
std::vector<Item> list_of(const toml::node* node, std::string_view key);
/// A list that is not empty, and has no value twice.
std::vector<Item> dimension_of(const toml::node* node, std::string_view key);
toml::table& table_of(toml::node& node, std::string_view heading);

// These two add what is missing, and a lone value becomes a list.
toml::table& section_of(toml::table& table, std::string_view key);
toml::array& list_at(toml::table& table, const std::string& key);

}  // namespace gclab::bench::study
