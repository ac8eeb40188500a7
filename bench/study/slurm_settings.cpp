#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include <gclab/bench/study/sbatch_options.hpp>
#include <gclab/bench/study/slurm_settings.hpp>

namespace gclab::bench::study {
namespace {

constexpr auto kUnhonouredOptions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"job-name", "a sweep finds its jobs by the name that it gives them; --comment can label them"},
    {"wrap", "a sweep writes the job's script itself"},
    {"test-only", "it submits no job"},
    {"help", "it submits no job"},
    {"usage", "it submits no job"},
    {"version", "it submits no job"},
});

bool is_named(const SbatchOption& option, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, option.name) > 0;
}

Item sbatch_value(const SbatchOption& option) {
  return {option.value.value_or(""), option.source.place, option.source.folder};
}

Item sbatch_path(const SbatchOption& option) {
  Item path = sbatch_value(option);
  if (path.text.empty()) path.refuse(fmt::format("--{} needs a path", option.name));
  if (path.text.starts_with('~'))
    path.refuse(fmt::format(R"(no shell reads --{}, so write out the "~" in "{}")", option.name, path.text));
  return path;
}

/// The indices are the sweep's to choose, so any that come before the sign are dropped.
std::int64_t array_throttle(Item array) {
  const std::size_t sign = array.text.find('%');
  if (sign == std::string::npos) {
    array.refuse(
        "a sweep numbers its tasks itself, so --array can only limit how many run at once, as "
        "--array=%4 does");
  }
  array.text.erase(0, sign + 1);
  return array.integer("an array's throttle", 1, std::numeric_limits<int>::max());
}

/// Slurm opens these files from the folder in which the job starts.
std::string stream_pattern(const SbatchOption& option, SlurmSettings& settings) {
  const Item pattern = sbatch_path(option);
  if (pattern.text.starts_with('/') || pattern.text == "none") return pattern.text;
  const std::filesystem::path folder =
      settings.directory.empty() ? Item{".", pattern.place, pattern.folder}.as_path() : settings.directory;
  const std::string below = std::filesystem::path{pattern.text}.parent_path();
  if (option.name != "input" && below.find_first_of("%\\") == std::string::npos)
    settings.output_folders.push_back(folder / below);
  return slurm_pattern_in(folder, pattern.text);
}

bool names_a_path(const SbatchOption& option) {
  if (is_named(option, {"nodelist", "exclude"}))
    return sbatch_value(option).text.find('/') != std::string::npos;
  return is_named(option, {"bbf", "container", "export-file", "nodefile"});
}

void pass_on(const SbatchOption& option, SlurmSettings& settings) {
  std::optional<std::string> value = option.value;
  if (is_named(option, {"output", "error", "input"})) value = stream_pattern(option, settings);
  if (names_a_path(option)) value = sbatch_path(option).as_path();
  settings.options.push_back(value ? fmt::format("--{}={}", option.name, *value) : "--" + option.name);
}

void heed(const SbatchOption& option, SlurmSettings& settings) {
  const Item value = sbatch_value(option);
  for (const auto& [name, cause] : kUnhonouredOptions) {
    if (name == option.name) value.refuse(fmt::format("sbatch's --{} cannot be given: {}", name, cause));
  }
  if (option.name == "export-file" && !value.text.empty() &&
      value.text.find_first_not_of("0123456789") == std::string::npos)
    value.refuse("--export-file needs a file, since sbatch gets no open descriptor from a sweep");
  if (is_named(option, {"mem", "mem-per-cpu", "mem-per-gpu"})) {
    if (!settings.memory.empty() && settings.memory != option.name)
      value.refuse(fmt::format("Slurm takes --{} or --{}, but not both", settings.memory, option.name));
    settings.memory = option.name;
  }

  if (option.name == "clusters") {
    settings.clusters = value.text;
  } else if (option.name == "dependency") {
    settings.dependency = value.text;
  } else if (option.name == "array") {
    settings.throttle = array_throttle(value);
  } else if (!is_named(option, {"chdir", "wait", "quiet"})) {  // A sweep waits, and needs sbatch's answer.
    pass_on(option, settings);
  }
  if (settings.throttle > 0 && settings.dependency.find('?') != std::string::npos) {
    value.refuse(R"(under a throttle each array also depends on the earlier ones, so --dependency must join )"
                 R"(its parts with "," and not "?")");
  }
}

}  // namespace

std::vector<std::string> slurm_keys() {
  return {"account", "clusters",  "constraint", "exclude",     "mem", "nodelist",
          "options", "partition", "qos",        "reservation", "time"};
}

SlurmSettings slurm_settings(std::map<std::string, std::vector<Item>> values) {
  SlurmSettings settings;
  for (const Item& cluster : values["clusters"])
    settings.clusters += (settings.clusters.empty() ? "" : ",") + cluster.text;
  for (const auto& [key, items] : values) {
    if (key != "options" && key != "clusters") heed({key, items.front().text, items.front()}, settings);
  }

  const std::vector<SbatchOption> options = read_sbatch_options(values["options"]);
  // First, since other paths start from it.
  for (const SbatchOption& option : options) {
    if (option.name == "chdir") settings.directory = sbatch_path(option).as_path();
  }
  for (const SbatchOption& option : options) heed(option, settings);
  return settings;
}

/// Slurm reads a percent sign anywhere in the path as a pattern, unless the path has a backslash.
std::string slurm_pattern_in(const std::string& folder, const std::string& pattern) {
  const char sign = (folder + pattern).find('\\') == std::string::npos ? '%' : '\\';
  std::string escaped;
  for (const char letter : folder) escaped.append(letter == sign ? 2 : 1, letter);
  return std::filesystem::path{escaped} / pattern;
}

}  // namespace gclab::bench::study
