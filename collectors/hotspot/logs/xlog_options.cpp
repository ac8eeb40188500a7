#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/collectors/hotspot/logs/xlog_options.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab::detail {
namespace {

constexpr std::string_view kUsage =
    "Write -Xlog:TAGS[:OUTPUT[:DECORATORS[:OPTIONS]]], as in -Xlog:gc*:file=gc.log:time,tags.";

// By Decorator.
constexpr std::array<std::string_view, 12> kDecoratorNames{
    "time",        "utctime",  "uptime", "timemillis", "uptimemillis", "timenanos",
    "uptimenanos", "hostname", "pid",    "tid",        "level",        "tags"};
constexpr std::array<std::string_view, 12> kDecoratorAbbreviations{"t",  "utc", "u", "tm", "um", "tn",
                                                                   "un", "hn",  "p", "ti", "l",  "tg"};

/// Empty pieces count. A separator between double quotes does not, and the quotes are dropped.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

std::string lowered(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

template <std::size_t N>
std::size_t index_of(const std::array<std::string_view, N>& names, std::string_view name) {
  return std::ranges::find(names, name) - names.begin();
}

/// One of the comma-separated selections: TAG[+TAG...][*][=LEVEL].
struct Selection {
  std::vector<std::string> tags;
  bool wildcard = false;
  LogLevel level = LogLevel::kInfo;

  bool matches(const TagSetRow& row) const {
    std::vector<std::string> present = split(row.tags, ',');
    std::ranges::sort(present);
    return wildcard ? std::ranges::includes(present, tags) : present == tags;
  }
};

class XlogArgument {
 public:
  XlogArgument(std::string_view value, std::vector<std::string>& notes)
      : argument_{fmt::format("-Xlog:{}", value)}, parts_{split(value, ':')}, notes_{notes} {
    if (std::ranges::count(value, '"') % 2 != 0) refuse("A quote never closes.");
    if (parts_.size() > 4)
      refuse("It has more than four parts; put a file name that holds ':' in double quotes.");
    parts_.resize(4);
  }

  void apply_to(std::vector<XlogOutput>& outputs) const {
    const std::string path = path_of(parts_[1]);
    auto output = std::ranges::find(outputs, path, &XlogOutput::path);
    const bool is_new = output == outputs.end();
    // Each pair of them is checked for a clash.
    constexpr std::size_t kMostOutputs = 100;
    if (is_new && outputs.size() == kMostOutputs)
      refuse(fmt::format("There may be at most {} outputs.", kMostOutputs));
    if (is_new) output = outputs.insert(output, {.path = path});

    for (const std::string& text : split(parts_[0].empty() ? "all" : parts_[0], ',')) select(text, *output);
    output->decorators = decorators_of(lowered(parts_[2]));
    const std::optional<LogRotation> rotation = rotation_of(parts_[3]);
    if (!rotation) return;
    if (path == kStandardOutput || path == kStandardError) {
      notes_.push_back(fmt::format("{} in {} has no effect: only a file rotates", parts_[3], argument_));
    } else if (is_new) {
      output->rotation = *rotation;
    } else {
      notes_.push_back(
          fmt::format("{} in {} has no effect: the first -Xlog that names a file sets its options", parts_[3],
                      argument_));
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw ConfigError{fmt::format("Invalid -Xlog option '{}'\n{} {}", argument_, cause, kUsage)};
  }

  std::string path_of(std::string_view output) const {
    if (output.empty() || output == "stdout" || output == "#0") return std::string{kStandardOutput};
    if (output == "stderr" || output == "#1") return std::string{kStandardError};
    constexpr std::string_view kFile = "file=";
    if (output.starts_with(kFile)) {
      output.remove_prefix(kFile.size());
    } else if (output.starts_with('#') || output.find('=') != std::string_view::npos) {
      refuse(fmt::format("The output '{}' is not stdout, stderr or file=NAME.", output));
    }
    if (output.empty()) refuse("file= needs a name.");
    check_file_pattern(argument_, output);
    return std::string{output};
  }

  Selection selection_of(std::string text) const {
    Selection selection;
    if (const std::size_t equals = text.find('='); equals != std::string::npos) {
      const std::string name = text.substr(equals + 1);
      const std::size_t level = index_of(kLevelNames, name);
      if (level == kLevelNames.size()) {
        refuse(fmt::format("The level '{}' is not one of {}.", name, fmt::join(kLevelNames, ", ")));
      }
      selection.level = static_cast<LogLevel>(level);
      text.resize(equals);
    }
    selection.wildcard = text == "all" || text.ends_with('*');
    if (text == "all") return selection;
    if (selection.wildcard) text.pop_back();

    selection.tags = split(text, '+');
    for (const std::string& tag : selection.tags) {
      if (tag.empty() || tag.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos) {
        refuse(fmt::format("'{}' is not a tag.", tag));
      }
    }
    std::ranges::sort(selection.tags);
    return selection;
  }

  void select(const std::string& text, XlogOutput& output) const {
    const Selection selection = selection_of(lowered(text));
    bool shows_a_line = false;
    for (std::size_t index = 0; index < kTagSets.size(); ++index) {
      if (!selection.matches(kTagSets.at(index))) continue;
      output.levels.at(index) = selection.level;
      shows_a_line |= selection.level >= kTagSets.at(index).first_level;
    }
    // Below info, a selection asks for quiet, and gets it.
    if (shows_a_line || selection.level < LogLevel::kInfo) return;
    // Each selection may earn a note, so quoting all of a long argument would take quadratic space.
    constexpr std::size_t kLongestQuote = 200;
    notes_.push_back(fmt::format(
        "{} in {}{} has no effect: gclab has no such lines; gc*,gc+age=trace selects all that it has", text,
        argument_.substr(0, kLongestQuote), argument_.size() > kLongestQuote ? "..." : ""));
  }

  std::set<Decorator> decorators_of(const std::string& text) const {
    if (text.empty()) return {Decorator::kUptime, Decorator::kLevel, Decorator::kTags};
    if (text == "none") return {};
    std::set<Decorator> decorators;
    for (const std::string& name : split(text, ',')) {
      const std::size_t index =
          std::min(index_of(kDecoratorNames, name), index_of(kDecoratorAbbreviations, name));
      if (index == kDecoratorNames.size()) {
        refuse(fmt::format("The decorator '{}' is not one of {}, or none alone.", name,
                           fmt::join(kDecoratorNames, ", ")));
      }
      decorators.insert(static_cast<Decorator>(index));
    }
    return decorators;
  }

  /// None if no option is about it.
  std::optional<LogRotation> rotation_of(const std::string& text) const {
    constexpr std::uint64_t kMostFiles = 1000;
    if (text.empty()) return std::nullopt;
    std::optional<LogRotation> rotation;
    for (const std::string& option : split(lowered(text), ',')) {
      // No message has a second line to fold.
      if (option == "foldmultilines=true" || option == "foldmultilines=false") continue;
      const bool is_count = option.starts_with("filecount=");
      const auto number = parse_flag_number(option.substr(option.find('=') + 1));
      if ((!is_count && !option.starts_with("filesize=")) || !number)
        refuse(fmt::format("The option '{}' is not filecount=N or filesize=SIZE.", option));
      if (is_count && *number > kMostFiles)
        refuse(fmt::format("filecount must be in range [0, {}].", kMostFiles));
      if (!rotation) rotation.emplace();
      (is_count ? rotation->numbers : rotation->size.count) = *number;
    }
    return rotation;
  }

  std::string argument_;
  std::vector<std::string> parts_;
  std::vector<std::string>& notes_;
};

}  // namespace

void apply_xlog(std::string_view value, std::vector<XlogOutput>& outputs, std::vector<std::string>& notes) {
  if (value == "help") throw ConfigError{fmt::format("-Xlog:help starts no heap\n{}", kUsage)};
  if (value == "disable") {
    outputs.clear();
  } else if (value == "async" || value.starts_with("async:")) {
    notes.push_back(fmt::format("-Xlog:{} has no effect: gclab writes each event after its pause", value));
  } else {
    XlogArgument{value, notes}.apply_to(outputs);
  }
}

}  // namespace gclab::detail
