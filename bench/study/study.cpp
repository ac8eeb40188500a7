// Options become entries of the file's table, so one reader serves both.
#include <algorithm>
#include <limits>
#include <sstream>

#include <fmt/format.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/study/program_keys.hpp>
#include <gclab/bench/study/study.hpp>
#include <gclab/bench/study/toml_items.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench::study {
namespace {

constexpr std::int64_t kVersion = 1;
constexpr int kMostRoundsByDefault = 100;  ///< Under a stopping rule.

std::vector<std::string> study_keys() {
  return {"version", "name",        "workloads",    "collectors",  "baseline",  "threads",
          "heaps",   "invocations", "precision",    "budget",      "scale",     "mutators",
          "seed",    "work",        "shuffle_seed", "warmup",      "window",    "latency",
          "timeout", "dialect",     "dump",         "unreachable", "reference", "flags",
          "plugins", "vary",        "variant",      "workload",    "slurm",     "predict"};
}

bool is_workload_option(std::string_view key) { return std::ranges::count(kWorkloadOptions, key) > 0; }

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

/// In TOML a key belongs to the last heading above it, so one that is added at a file's end goes astray.
void refuse_misplaced_keys(const toml::table& section, std::string_view heading,
                           const std::vector<std::string>& own_keys, bool any_case = true) {
  for (const auto& [key, node] : section) {
    const Item item = item_at(key.source(), heading, std::string{key});
    const auto is_it = [&](const std::string& name) {
      return any_case ? detail::equal_ignoring_case(name, item.text) : name == item.text;
    };
    if (std::ranges::any_of(own_keys, is_it)) continue;
    if (std::ranges::any_of(study_keys(), is_it)) {
      item.refuse(
          key.source().path
              ? fmt::format(R"("{}" is a key of the study, but stands below [{}]; move it above )"
                            "the first [heading]",
                            item.text, heading)
              : fmt::format(R"("{}" is a key of the study, and only flags can be varied)", item.text));
    }
    if (std::ranges::any_of(slurm_keys(), is_it))
      item.refuse(fmt::format(R"("{}" is no flag; it belongs below [slurm])", item.text));
  }
}

/// Visits each [HEADING.NAME] table, once its keys are settled.
template <class Visit>
void for_named_tables(toml::table& table, std::string_view heading, const std::vector<std::string>& keys,
                      Visit visit) {
  toml::node* const node = table.get(heading);
  if (node == nullptr) return;
  const std::string form = fmt::format("{}.NAME", heading);
  if (heading == "workload" && !node->is_table())
    item_at(node->source(), heading, "").refuse(R"(did you mean "workloads"? Or write [workload.NAME])");
  for (auto&& [name, entry] : table_of(*node, form)) {
    toml::table& named = table_of(entry, form);
    const Item item = item_at(name.source(), heading, std::string{name});
    if (heading == "workload" && named.contains("gcr"))
      item.refuse(fmt::format(R"(a recording's path needs quotes, as in [workload."{}.gcr"])", item.text));
    refuse_misplaced_keys(named, fmt::format("{}.{}", heading, name.str()), keys);
    settle_keys(named, keys);
    visit(item, named);
  }
}

template <class Visit>
void for_workload_tables(toml::table& table, Visit visit) {
  Words keys{kWorkloadOptions.begin(), kWorkloadOptions.end()};
  append(keys, {"command", "directory"});
  for_named_tables(table, "workload", keys, visit);
}

void append_each(toml::array& list, const std::string& with_commas) {
  std::istringstream words{with_commas};
  for (std::string word; std::getline(words >> std::ws, word, ',');) list.push_back(word);
}

void merge(toml::table& table, const std::string& key, const std::string& word) {
  if (is_workload_option(key))
    for_workload_tables(table, [&](const Item&, toml::table& own) { own.erase(key); });
  if (key == "flags" || key == "plugins") {
    list_at(table, key).push_back(word);
  } else if (key == "vary") {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) throw ConfigError{"--vary takes FLAG=A,B, such as SurvivorRatio=4,8"};
    section_of(table, key).erase(word.substr(0, equals));
    append_each(list_at(section_of(table, key), word.substr(0, equals)), word.substr(equals + 1));
  } else if (key == "workloads" || key == "collectors" || key == "threads" || key == "predict" ||
             key == "heaps" || is_workload_option(key)) {
    table.erase(key);
    append_each(list_at(table, key), word);
  } else {
    table.insert_or_assign(key, word);
  }
}

/// A file's element may be a whole line of flags, as pasted, and may name files of options.
std::vector<Item> flags_of(const toml::node* node) {
  std::vector<Item> typed;
  std::vector<Item> on_the_command_line;  // It has read its own files.
  for (const Item& line : list_of(node, "flags")) {
    if (line.place.starts_with("--")) {
      on_the_command_line.push_back({line.text, "the command line"});
      continue;
    }
    for (const std::string& word : checked_at(line, [&] { return split_flags(line.text); }))
      typed.push_back({word, line.place, line.folder});
  }
  if (typed.empty()) return on_the_command_line;
  const detail::OptionLine read =
      checked_at(typed[0], [&] { return detail::read_options(texts_of(typed), typed[0].folder); });
  for (const std::string& note : read.notes) complain(fmt::format("warning: {}: {}", typed[0].place, note));
  std::map<std::string_view, std::string> places;
  for (const Item& word : typed) places.emplace(word.text, word.place);
  std::vector<Item> flags;
  for (const std::string& option : read.options) {
    const std::string& in_file = read.places[flags.size()];
    flags.push_back(
        {option, in_file.empty() ? places.emplace(option, typed[0].place).first->second : in_file});
  }
  flags.insert(flags.end(), on_the_command_line.begin(), on_the_command_line.end());
  return flags;
}

WorkloadOptions options_in(const toml::table& table) {
  WorkloadOptions options;
  for (const char* key : kWorkloadOptions) {
    if (table.contains(key)) options[key] = dimension_of(table.get(key), key);
  }
  return options;
}

/// A number and then one of the units, by which it is multiplied.
double quantity_of(const Item& item, const std::map<std::string, double>& units, double low, double high,
                   std::string_view form) {
  double number = 0;
  std::string unit;
  std::istringstream words{item.text};
  words >> number >> unit;
  for (const auto& [name, factor] : units) {
    const double value = number * factor;
    if (words.eof() && detail::equal_ignoring_case(name, unit) && low <= value && value <= high) return value;
  }
  item.refuse(fmt::format(R"({}; not "{}")", form, item.text));
}

/// "machine" becomes the powers of two below the usable CPUs, and their number.
void expand_machines_threads(Study& study) {
  const auto is_the_word = [](const Item& item) { return detail::equal_ignoring_case(item.text, "machine"); };
  const auto word = std::ranges::find_if(study.threads, is_the_word);
  if (word == study.threads.end()) return;
  const std::string place = study.machines_threads.emplace(*word).place;
  std::erase_if(study.threads, is_the_word);
  const unsigned cpus = std::min(usable_cpu_count(), kMaxWorkers);
  for (unsigned power = 1; power < 2 * cpus; power *= 2) {
    const std::string count = std::to_string(std::min(power, cpus));
    if (std::ranges::count(study.threads, count, &Item::text) == 0) study.threads.push_back({count, place});
  }
}

void read_rounds(const toml::table& table, Study& study) {
  if (const auto item = scalar_in(table, "precision")) {
    study.precision = quantity_of(*item, {{"", 1}, {"%", 0.01}}, 0.0001, 0.5,
                                  R"(precision is a share from "0.01%" to "50%", such as "2%" or 0.02)");
  }
  if (const auto item = scalar_in(table, "budget")) {
    study.budget = quantity_of(*item, {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}, 0.001, 1e8,
                               R"(budget is a time, such as "90s", "20m" or "2h")");
  }
  if (study.has_stopping_rule()) study.invocations = kMostRoundsByDefault;
  if (const auto item = scalar_in(table, "invocations"))
    study.invocations = static_cast<int>(item->integer("invocations", 1, kMaxInvocations));
  if (const auto item = scalar_in(table, "shuffle_seed"))
    study.shuffle_seed = item->integer("shuffle_seed", 0, std::numeric_limits<std::int64_t>::max());
}

void read_settings(const toml::table& table, Study& study) {
  const auto given = [&](std::string_view key) { return scalar_in(table, key); };
  if (const auto item = given("name")) study.name = item->text;
  if (const auto item = given("warmup"))
    study.warmup = static_cast<int>(item->integer("warmup", 0, kMaxWarmups));
  if (const auto item = given("timeout"))
    study.timeout = item->real("timeout", kMinTimeoutSeconds, kMaxTimeoutSeconds);
  if (const auto item = given("window")) study.window = item->choice("window", {"all", "run"});
  if (const auto item = given("latency"))
    study.latency = item->choice("latency", {"true", "false"}) == "true";
  if (const auto item = given("dump")) study.dump = item->integer("dump", 1, std::numeric_limits<int>::max());
  if (const auto item = given("unreachable"))
    study.unreachable = item->choice("unreachable", {"keep", "drop"});
  if (const auto item = given("reference")) study.reference = *item;
  if (const auto item = given("dialect"); item && item->choice("dialect", {"jdk8", "jdk7"}) == "jdk7")
    study.dialect = Dialect::kJdk7;
  study.baseline = given("baseline");
}

void read_varied_flags(toml::table& section, Study& study) {
  // A plug-in may have a flag such as Window.
  refuse_misplaced_keys(section, "vary", {}, /*any_case=*/study.plugins.empty());
  for (const auto& [flag, values] : section) {
    study.vary.push_back({item_at(flag.source(), "vary", std::string{flag}), dimension_of(&values, flag)});
    for (Item& value : study.vary.back().values) {
      if (!flag.source().path) value.place = "--vary";
    }
  }
}

void read_named_tables(toml::table& table, Study& study) {
  for_named_tables(table, "variant", {"collector", "flags", "plugins", "gclab", "java"},
                   [&](const Item& name, const toml::table& own) {
                     study.variants.push_back({name, scalar_in(own, "collector"), flags_of(own.get("flags")),
                                               list_of(own.get("plugins"), "plugins"),
                                               scalar_in(own, "gclab"), scalar_in(own, "java")});
                   });
  for_workload_tables(table, [&](const Item& name, const toml::table& own) {
    study.workload_tables.push_back({name, options_in(own), program_in(own, name)});
  });
}

SlurmSettings slurm_settings_of(toml::table& section) {
  refuse_misplaced_keys(section, "slurm", slurm_keys());
  settle_keys(section, slurm_keys());
  std::map<std::string, std::vector<Item>> values;
  for (const auto& [key, node] : section) {
    const bool takes_list = key == "options" || key == "clusters";
    values[std::string{key}] = takes_list ? list_of(&node, key) : std::vector{scalar_of(node, key)};
  }
  return slurm_settings(std::move(values));
}

/// With its files of options read and no relative path, so that it means the same in any folder.
std::string self_contained(toml::table table, const Study& study) {
  const auto put = [](toml::table& into, std::string_view key, const std::vector<Item>& items, auto spell) {
    toml::array list;
    for (const Item& item : items) list.push_back(std::invoke(spell, item));
    if (into.contains(key)) into.insert_or_assign(key, std::move(list));
  };
  const auto quoted = [](const Item& flag) { return shell_command({&flag.text, 1}); };
  put(table, "workloads", study.workloads,
      [](const Item& item) { return names_a_file(item.text) ? item.as_path() : item.text; });
  put(table, "flags", study.flags, quoted);
  put(table, "plugins", study.plugins, &Item::as_path);
  for (const Variant& variant : study.variants) {
    toml::table& own = *table["variant"][variant.name.text].as_table();
    put(own, "flags", variant.flags, quoted);
    put(own, "plugins", variant.plugins, &Item::as_path);
    if (variant.gclab) own.insert_or_assign("gclab", variant.gclab->as_path());
    if (variant.java && variant.java->text != "java") own.insert_or_assign("java", variant.java->as_path());
  }
  for (const WorkloadTable& own : study.workload_tables) {
    if (names_a_file(own.name.text)) make_absolute(*table["workload"].as_table(), own);
  }
  for (const char* heading : {"vary", "slurm"}) {
    if (table[heading].as_table()->empty()) table.erase(heading);
  }
  return text_of(table);
}

}  // namespace

Study read_study(const std::optional<std::string>& file, const Overrides& overrides) {
  toml::table table = file ? parse_file(*file) : toml::table{};
  check_version(table);
  settle_keys(table, study_keys());
  for (const auto& [key, words] : overrides) {
    for (const std::string& word : words) merge(table, key, word);
  }
  table.insert_or_assign("version", kVersion);
  Study study{.workloads = dimension_of(table.get("workloads"), "workloads"),
              .collectors = dimension_of(table.get("collectors"), "collectors"),
              .threads = dimension_of(table.get("threads"), "threads"),
              .predict = dimension_of(table.get("predict"), "predict"),
              .heaps = dimension_of(table.get("heaps"), "heaps"),
              .flags = flags_of(table.get("flags")),
              .plugins = list_of(table.get("plugins"), "plugins"),
              .options = options_in(table),
              .file = file};
  expand_machines_threads(study);
  read_varied_flags(section_of(table, "vary"), study);
  read_named_tables(table, study);
  study.slurm = slurm_settings_of(section_of(table, "slurm"));
  for (const char* key : {"workloads", "collectors"}) {
    if (table.contains(key)) continue;
    throw ConfigError{file ? fmt::format(R"({}: the key "{}" is missing)", *file, key)
                           : fmt::format("give a study's file, or --{}", key)};
  }
  read_rounds(table, study);
  read_settings(table, study);
  study.as_toml = self_contained(table, study);
  check_limits(study.as_toml, file.value_or("the study") + ", with its options and paths written out,");
  return study;
}

bool is_copy_of_a_study(const std::string& file) {
  try {
    return text_of(parse_file(file)) == read_text(file);
  } catch (const ConfigError&) {
    return false;
  }
}

}  // namespace gclab::bench::study
