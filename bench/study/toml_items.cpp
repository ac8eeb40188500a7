#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include <gclab/bench/study/study.hpp>
#include <gclab/bench/study/toml_items.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench::study {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr Bytes kLargestFile = 1_MiB;
/// toml++ recurses once for each part of a dotted key, with no limit of its own.
constexpr std::size_t kMostDots = 4096;

/// What follows the string that the text starts with.
std::string_view after_string(std::string_view text) {
  const char quote = text[0];
  const std::string end(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = end.size();
  while (at < text.size() && !text.substr(at).starts_with(end))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  return text.substr(std::min(text.find_first_not_of(quote, at), text.size()));
}

/// Outside strings and comments.
std::size_t count_dots(std::string_view text) {
  std::size_t dots = 0;
  for (std::size_t at = 0; (at = text.find_first_of(".#\"'")) != text.npos;) {
    text.remove_prefix(at);
    dots += static_cast<std::size_t>(text[0] == '.');
    text = text[0] == '.'   ? text.substr(1)
           : text[0] == '#' ? text.substr(std::min(text.find_first_of("\r\n"), text.size()))
                            : after_string(text);
  }
  return dots;
}

/// Counted from 1, and without its end.
std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines{text};
  std::string line;
  for (; number > 0; --number) std::getline(lines, line);
  return line;
}

}  // namespace

void check_limits(std::string_view text, std::string_view name) {
  if (text.size() > kLargestFile.count)
    throw ConfigError{fmt::format("{} is past the limit of {} MiB for a study", name, kLargestFile / 1_MiB)};
  if (count_dots(text) > kMostDots)
    throw ConfigError{fmt::format("{} is past the limit of {} dots outside quotes", name, kMostDots)};
}

toml::table parse_file(const std::string& path) {
  std::string text = detail::read_file(path, kLargestFile);
  check_limits(text, path);
  if (text.find('\0') != std::string::npos) throw ConfigError{path + " is not UTF-8 text; save it as that"};
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  std::erase(text, '\r');
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    Item{line_of(text, line), fmt::format("{}:{}", path, line)}.refuse(error.description());
  }
}

Item item_at(const toml::source_region& source, std::string_view key, std::string text) {
  if (!source.path) return {std::move(text), fmt::format("--{}", key), {}};
  return {std::move(text), fmt::format("{}:{}", *source.path, source.begin.line),
          std::filesystem::path{*source.path}.parent_path()};
}

void settle_keys(toml::table& table, const std::vector<std::string>& keys) {
  toml::table settled;
  for (auto&& [key, node] : table) {
    const Item item = item_at(key.source(), key, std::string{key});
    const std::string name = item.choice("key", keys);
    if (settled.contains(name)) item.refuse(fmt::format(R"("{}" is there twice)", name));
    settled.insert(toml::key{name, key.source()}, std::move(node));
  }
  table = std::move(settled);
}

Item scalar_of(const toml::node& node, std::string_view key) {
  Item item = item_at(node.source(), key, "");
  if (const auto* text = node.as_string()) item.text = **text;
  if (const auto* whole = node.as_integer()) item.text = fmt::to_string(**whole);
  if (const auto* real = node.as_floating_point()) item.text = fmt::to_string(**real);
  if (const auto* truth = node.as_boolean()) item.text = fmt::to_string(**truth);
  if (item.text.empty() || item.text.find('\0') != std::string::npos)
    item.refuse(fmt::format(R"("{}" needs a word or a number here)", key));
  return item;
}

std::optional<Item> scalar_in(const toml::table& table, std::string_view key) {
  return table.contains(key) ? std::optional{scalar_of(table.at(key), key)} : std::nullopt;
}

std::vector<Item> list_of(const toml::node* node, std::string_view key) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {scalar_of(*node, key)};
  std::vector<Item> items;
  for (const toml::node& element : *node->as_array()) items.push_back(scalar_of(element, key));
  return items;
}

std::vector<Item> dimension_of(const toml::node* node, std::string_view key) {
  std::vector<Item> items = list_of(node, key);
  if (node != nullptr && items.empty())
    item_at(node->source(), key, "").refuse(fmt::format(R"("{}" is empty)", key));
  if (items.size() > kMaxCells)
    items.back().refuse(fmt::format(R"("{}" takes the study past its limit of {} cells)", key, kMaxCells));
  std::set<std::string_view> seen;
  for (const Item& item : items) {
    if (!seen.insert(item.text).second) item.refuse(fmt::format(R"("{}" is in "{}" twice)", item.text, key));
  }
  return items;
}

toml::table& table_of(toml::node& node, std::string_view heading) {
  if (!node.is_table())
    item_at(node.source(), heading, "").refuse(fmt::format("write [{}] as a table", heading));
  return *node.as_table();
}

toml::table& section_of(toml::table& table, std::string_view key) {
  return table_of(table.emplace<toml::table>(key).first->second, key);
}

toml::array& list_at(toml::table& table, const std::string& key) {
  if (toml::node* const node = table.get(key); node != nullptr && !node->is_array()) {
    toml::array list;
    list.push_back(std::move(*node));
    table.insert_or_assign(key, std::move(list));
  }
  return *table.emplace<toml::array>(key).first->second.as_array();
}

std::string text_of(const toml::table& table) { return (std::ostringstream{} << table << '\n').str(); }

}  // namespace gclab::bench::study
