// The only file that includes toml++. Options become entries of the same table, so one reader serves both.
#include <algorithm>
#include <limits>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/study/study.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/typography.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench::study {
namespace {

constexpr std::int64_t kVersion = 1;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr Bytes kLargestFile = 64_KiB;
/// toml++ recurses once for each part of a dotted key, with no limit of its own.
constexpr std::ptrdiff_t kMostDots = 4096;

std::vector<std::string> study_keys() {
  return {"version",     "name",    "workloads", "collectors", "threads",      "heaps",
          "invocations", "scale",   "mutators",  "seed",       "shuffle_seed", "warmup",
          "window",      "timeout", "dialect",   "dump",       "unreachable",  "reference",
          "flags",       "plugins", "vary",      "slurm"};
}

/// Counted from 1, and without its end.
std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines{text};
  std::string line;
  for (; number > 0; --number) std::getline(lines, line);
  return line;
}

toml::table parse_file(const std::string& path) {
  std::string text = detail::read_file(path, kLargestFile);
  if (text.size() > kLargestFile.count)
    throw ConfigError{fmt::format("{} is past the limit of {} KiB for a study", path, kLargestFile / 1_KiB)};
  if (text.find('\0') != std::string::npos) throw ConfigError{path + " is not UTF-8 text; save it as that"};
  if (std::ranges::count(text, '.') > kMostDots)
    throw ConfigError{fmt::format("{} is past the limit of {} dots for a study", path, kMostDots)};
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  for (std::size_t at = 0; (at = text.find('\r', at)) != std::string::npos;)
    text.replace(at, text[at + 1] == '\n' ? 2 : 1, "\n");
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

/// The word of `choices` that the item is, in any letter case.
std::string choose(const Item& item, std::string_view what, const std::vector<std::string>& choices) {
  for (const std::string& choice : choices) {
    if (detail::equal_ignoring_case(choice, item.text)) return choice;
  }
  const std::optional<std::string> nearest = detail::nearest_word(item.text, choices);
  item.refuse(fmt::format(R"(unknown {} "{}"; {}choose from {})", what, item.text,
                          nearest ? fmt::format(R"(did you mean "{}"? Or )", *nearest) : "",
                          fmt::join(choices, ", ")));
}

/// Refuses unknown keys, and gives the others their usual spelling.
void settle_keys(toml::table& table, const std::vector<std::string>& keys) {
  toml::table settled;
  for (auto&& [key, node] : table) {
    const Item item = item_at(key.source(), key, std::string{key});
    const std::string name = choose(item, "key", keys);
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

/// Comes before the other keys are checked, since a later version may have new ones.
void check_version(const toml::table& table) {
  for (const auto& [key, node] : table) {
    if (!detail::equal_ignoring_case(key.str(), "version")) continue;
    if (const Item item = scalar_of(node, "version"); item.text != std::to_string(kVersion)) {
      item.refuse(
          fmt::format("this gclab reads studies of version {}, not {}; a later version needs a newer gclab",
                      kVersion, item.text));
    }
  }
}

/// A single value counts as a list of one.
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
  for (auto item = items.begin(); item != items.end(); ++item) {
    if (std::ranges::count(items.begin(), item, item->text, &Item::text) > 0)
      item->refuse(fmt::format(R"("{}" is in "{}" twice)", item->text, key));
  }
  return items;
}

toml::table& section_of(toml::table& table, std::string_view key) {
  toml::node& node = table.emplace<toml::table>(key).first->second;
  if (!node.is_table()) item_at(node.source(), key, "").refuse(fmt::format("write [{}] as a table", key));
  return *node.as_table();
}

/// A lone value becomes a list first.
toml::array& list_at(toml::table& table, const std::string& key) {
  if (toml::node* const node = table.get(key); node != nullptr && !node->is_array()) {
    toml::array list;
    list.push_back(std::move(*node));
    table.insert_or_assign(key, std::move(list));
  }
  return *table.emplace<toml::array>(key).first->second.as_array();
}

void append_each(toml::array& list, const std::string& with_commas) {
  std::istringstream words{with_commas};
  for (std::string word; std::getline(words >> std::ws, word, ',');) list.push_back(word);
}

void merge(toml::table& table, const Overrides& overrides) {
  for (const auto& [key, words] : overrides) {
    for (const std::string& word : words) {
      if (key == "flags" || key == "plugins") {
        list_at(table, key).push_back(word);
      } else if (key == "vary") {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos)
          throw ConfigError{"--vary takes FLAG=A,B, such as SurvivorRatio=4,8"};
        section_of(table, key).erase(word.substr(0, equals));
        append_each(list_at(section_of(table, key), word.substr(0, equals)), word.substr(equals + 1));
      } else if (key == "workloads" || key == "collectors" || key == "threads" || key == "heaps") {
        table.erase(key);
        append_each(list_at(table, key), word);
      } else {
        table.insert_or_assign(key, word);
      }
    }
  }
}

/// A file's element may be a whole line of flags, as pasted.
std::vector<Item> flags_of(const toml::node* node) {
  std::vector<Item> flags;
  for (const Item& line : list_of(node, "flags")) {
    const bool is_typed_on_its_own = line.place.starts_with("--");
    const auto split = [&] { return split_flags(line.text); };
    for (const std::string& flag : is_typed_on_its_own ? std::vector{line.text} : checked_at(line, split))
      flags.push_back({flag, is_typed_on_its_own ? "the command line" : line.place});
  }
  return flags;
}

/// In TOML a key belongs to the last heading above it, so one that is added at a file's end goes astray.
void refuse_misplaced_keys(const toml::table& table) {
  const auto has_plugins = [&] { return !list_of(table.get("plugins"), "plugins").empty(); };
  for (const std::string_view heading : {"vary", "slurm"}) {
    const toml::table* const section = table[heading].as_table();
    if (section == nullptr) continue;
    for (const auto& [key, node] : *section) {
      const Item item = item_at(key.source(), heading, std::string{key});
      // A plug-in may have a flag such as Window.
      const auto is_it = [&](const std::string& name) {
        return name == item.text ||
               (detail::equal_ignoring_case(name, item.text) && (heading == "slurm" || !has_plugins()));
      };
      if (std::ranges::any_of(study_keys(), is_it)) {
        item.refuse(
            key.source().path
                ? fmt::format(R"("{}" is a key of the study, but stands below [{}]; move it above )"
                              "the first [heading]",
                              item.text, heading)
                : fmt::format(R"("{}" is a key of the study, and only flags can be varied)", item.text));
      }
      if (heading == "vary" && std::ranges::any_of(slurm_keys(), is_it))
        item.refuse(fmt::format(R"("{}" is no flag; it belongs below [slurm])", item.text));
    }
  }
}

SlurmSettings slurm_settings_of(toml::table& section) {
  settle_keys(section, slurm_keys());
  std::map<std::string, std::vector<Item>> values;
  for (const auto& [key, node] : section) {
    const bool takes_list = key == "options" || key == "clusters";
    values[std::string{key}] = takes_list ? list_of(&node, key) : std::vector{scalar_of(node, key)};
  }
  return slurm_settings(std::move(values));
}

void read_settings(const toml::table& table, Study& study) {
  using Seed = std::numeric_limits<std::int64_t>;
  const auto given = [&](std::string_view key) {
    return table.contains(key) ? std::optional{scalar_of(table.at(key), key)} : std::nullopt;
  };
  const auto read_integer = [&]<class T>(std::string_view key, T& value, std::int64_t low,
                                         std::int64_t high) {
    if (const auto item = given(key)) value = static_cast<T>(item->integer(key, low, high));
  };
  read_integer("invocations", study.invocations, 1, kMaxInvocations);
  read_integer("mutators", study.mutators, 1, kMaxMutators);
  read_integer("seed", study.seed, Seed::min(), Seed::max());
  read_integer("shuffle_seed", study.shuffle_seed, 0, Seed::max());
  read_integer("warmup", study.warmup, 0, kMaxWarmups);
  if (const auto item = given("name")) study.name = item->text;
  if (const auto item = given("scale")) study.scale = item->real("scale", kMinScale, kMaxScale);
  if (const auto item = given("timeout"))
    study.timeout = item->real("timeout", kMinTimeoutSeconds, kMaxTimeoutSeconds);
  if (const auto item = given("window")) study.window = choose(*item, "window", {"all", "run"});
  if (given("dump")) read_integer("dump", study.dump.emplace(), 1, std::numeric_limits<int>::max());
  if (const auto item = given("unreachable"))
    study.unreachable = choose(*item, "unreachable", {"keep", "drop"});
  if (const auto item = given("reference")) study.reference = *item;
  if (const auto item = given("dialect"); item && choose(*item, "dialect", {"jdk8", "jdk7"}) == "jdk7")
    study.dialect = Dialect::kJdk7;
}

}  // namespace

void Item::refuse(std::string_view cause) const {
  throw ConfigError{fmt::format("{}: {}", place, detail::explain_typography(cause, text))};
}

std::int64_t Item::integer(std::string_view what, std::int64_t low, std::int64_t high) const {
  return checked_at(*this, [&] { return parse_number(what, text, low, high); });
}

double Item::real(std::string_view what, double low, double high) const {
  return checked_at(*this, [&] { return parse_number(what, text, low, high); });
}

Study read_study(const std::optional<std::string>& file, const Overrides& overrides) {
  toml::table table = file ? parse_file(*file) : toml::table{};
  check_version(table);
  settle_keys(table, study_keys());
  merge(table, overrides);
  refuse_misplaced_keys(table);
  table.insert_or_assign("version", kVersion);
  Study study{.name = file ? std::filesystem::path{*file}.stem().string() : "A quick look",
              .workloads = dimension_of(table.get("workloads"), "workloads"),
              .collectors = dimension_of(table.get("collectors"), "collectors"),
              .threads = dimension_of(table.get("threads"), "threads"),
              .heaps = dimension_of(table.get("heaps"), "heaps"),
              .flags = flags_of(table.get("flags")),
              .plugins = list_of(table.get("plugins"), "plugins"),
              .file = file,
              .as_toml = (std::ostringstream{} << table << '\n').str()};
  for (const char* key : {"workloads", "collectors"}) {
    if (table.contains(key)) continue;
    throw ConfigError{file ? fmt::format(R"({}: the key "{}" is missing)", *file, key)
                           : fmt::format("give a study's file, or --{}", key)};
  }
  read_settings(table, study);
  for (const auto& [flag, values] : section_of(table, "vary")) {
    study.vary.push_back({item_at(flag.source(), "vary", std::string{flag}), dimension_of(&values, flag)});
    for (Item& value : study.vary.back().values) {
      if (!flag.source().path) value.place = "--vary";
    }
  }
  study.slurm = slurm_settings_of(section_of(table, "slurm"));
  return study;
}

}  // namespace gclab::bench::study
