// One table gives each statement's form. It drives the reading of arguments and is quoted in the errors.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/base/size_text.hpp>
#include <gclab/bench/replay/scenario.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/core/flags/typography.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench::replay {
namespace {

using detail::equal_ignoring_case;

constexpr std::size_t kVersion = 1;
constexpr Bytes kMaxFileSize = 4_MiB;
constexpr std::size_t kMaxNesting = 64;
constexpr std::size_t kMaxNumber = std::numeric_limits<std::int32_t>::max();  // As a Java array's length.
constexpr std::size_t kMaxTotal = std::size_t{1} << 50;

struct Form {
  Verb verb;
  std::string_view keyword;
  std::string_view parameters;
};

constexpr std::array kForms{
    Form{Verb::kAlloc, "alloc", "NAME SIZE"},      Form{Verb::kDrop, "drop", "NAME"},
    Form{Verb::kGarbage, "garbage", "TOTAL EACH"}, Form{Verb::kRefs, "refs", "NAME COUNT"},
    Form{Verb::kFill, "fill", "NAME SIZE"},        Form{Verb::kList, "list", "NAME COUNT SIZE"},
    Form{Verb::kThin, "thin", "NAME K"},           Form{Verb::kSet, "set", "NAME INDEX FROM"},
    Form{Verb::kGet, "get", "TO NAME INDEX"},      Form{Verb::kSoft, "soft", "REF TARGET"},
    Form{Verb::kWeak, "weak", "REF TARGET"},       Form{Verb::kPhantom, "phantom", "REF TARGET"},
    Form{Verb::kProbe, "probe", "REF [LABEL]"},    Form{Verb::kGc, "gc", ""},
    Form{Verb::kRepeat, "repeat", "COUNT"},
};

/// Takes the first line off `rest`, and gives it without its end, comment and byte-order mark.
std::string_view take_line(std::string_view& rest) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line.substr(0, line.find('#'));
}

using Words = std::vector<std::string_view>;

/// Stops at one more than any statement has, which is enough to refuse the line.
Words words_of(std::string_view text) {
  constexpr std::size_t kMostWords = 6;
  constexpr std::string_view kBlanks = " \t\v\f";
  Words words;
  for (std::size_t start = text.find_first_not_of(kBlanks); start != text.npos && words.size() < kMostWords;
       start = text.find_first_not_of(kBlanks, start + words.back().size())) {
    words.push_back(text.substr(start, text.find_first_of(kBlanks, start) - start));
  }
  return words;
}

/// Leaves the first of each word, in order, and returns where each of the old ones is found. It sorts, since
/// a table of the words would be many times their size.
std::vector<std::uint32_t> merge_repeated(Words& words) {
  std::vector<std::uint32_t> sorted(words.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, {}, [&](std::uint32_t index) { return words[index]; });
  std::vector<std::uint32_t> places(words.size());
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const bool repeats = at > 0 && words[sorted[at]] == words[sorted[at - 1]];
    places[sorted[at]] = repeats ? places[sorted[at - 1]] : sorted[at];
  }

  std::uint32_t kept = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (places[index] == index) {
      words[kept] = words[index];
      places[index] = kept++;
    } else {
      places[index] = places[places[index]];
    }
  }
  words.resize(kept);
  words.shrink_to_fit();
  return places;
}

/// Its members throw a bare cause; parse_scenario() adds the place.
class Parser {
 public:
  explicit Parser(Scenario& scenario) : scenario_{scenario} {
    // Growing would hold the statements twice over. The shortest is "gc" and a line end.
    const std::string& text = *scenario.text;
    const auto line_ends =
        static_cast<std::size_t>(std::ranges::count(text, '\n') + std::ranges::count(text, '\r'));
    scenario.statements.reserve(std::min(line_ends, text.size() / 3) + 1);
  }

  void read_line(std::string_view text, std::size_t line) {
    if (detail::holds_invisible(text)) {  // It would join a name.
      throw ConfigError{"the line holds a non-breaking or invisible space; retype it with plain spaces"};
    }
    const Words words = words_of(text);
    if (words.empty()) return;
    const std::string_view keyword = words.front();
    if (equal_ignoring_case(keyword, "version")) {
      read_version(words);
    } else if (equal_ignoring_case(keyword, "flags")) {
      read_flags(text.substr(text.find(keyword) + keyword.size()), line);
    } else if (equal_ignoring_case(keyword, "end")) {
      close_repeat(words);
    } else if (equal_ignoring_case(keyword, "perm")) {
      add(read_permanent({words.begin() + 1, words.end()}, line));
    } else {
      add(read_statement(words, line));
    }
    started_ = true;
  }

  void finish() {
    if (!started_) throw ConfigError{scenario_.path + ": the file holds no statement"};
    if (!open_.empty())
      throw scenario_.error_at(scenario_.statements[open_.back()].line, R"(this "repeat" has no "end")");

    const std::vector<std::uint32_t> roots = merge_repeated(scenario_.names);
    const std::vector<std::uint32_t> labels = merge_repeated(scenario_.labels);
    for (Statement& statement : scenario_.statements) {
      if (statement.verb == Verb::kGarbage || statement.verb == Verb::kGc || statement.verb == Verb::kRepeat)
        continue;
      statement.root = roots[statement.root];
      statement.other = (statement.verb == Verb::kProbe ? labels : roots)[statement.other];
    }
  }

 private:
  void read_version(const Words& words) const {
    if (started_) throw ConfigError{R"("version" must be the first statement)"};
    if (words.size() != 2) throw ConfigError{R"(the form is "version N")"};
    if (words[1] == std::to_string(kVersion)) return;
    throw ConfigError{
        fmt::format("this gclab reads scenarios of version {}, not {}; a later version needs a "
                    "newer gclab",
                    kVersion, shown(words[1]))};
  }

  void read_flags(std::string_view flags, std::size_t line) {
    if (scenario_.flags_line != 0) {
      throw ConfigError{
          fmt::format(R"(a scenario has one "flags" line; join this one to line {})", scenario_.flags_line)};
    }
    const std::filesystem::path folder = std::filesystem::path{scenario_.path}.parent_path();
    detail::OptionLine read = detail::read_options(split_flags(flags), folder);
    scenario_.flags = std::move(read.options);
    scenario_.flags_notes = std::move(read.notes);
    scenario_.flags_line = line;
  }

  void close_repeat(const Words& words) {
    if (open_.empty()) throw ConfigError{R"(this "end" has no "repeat")"};
    if (words.size() > 1) throw ConfigError{R"("end" takes no arguments)"};
    std::vector<Statement>& statements = scenario_.statements;
    const std::size_t body = statements.size() - open_.back() - 1;
    statements[open_.back()].other = static_cast<std::uint32_t>(body);
    open_.pop_back();
    if (body == 0) statements.pop_back();
  }

  void add(const Statement& statement) {
    if (statement.verb == Verb::kRepeat) open_.push_back(scenario_.statements.size());
    scenario_.statements.push_back(statement);
    if (open_.size() > kMaxNesting) {
      throw ConfigError{fmt::format(R"("repeat" nests at most {} deep)", kMaxNesting)};
    }
  }

  static const Form& form_of(std::string_view keyword) {
    for (const Form& form : kForms) {
      if (equal_ignoring_case(keyword, form.keyword)) return form;
    }
    std::vector<std::string> known{"version", "flags"};
    for (const Form& form : kForms) known.emplace_back(form.keyword);
    known.insert(known.end(), {"end", "perm"});
    const std::optional<std::string> nearest = detail::nearest_word(keyword, known);
    throw ConfigError{fmt::format("unknown statement {}; {}", shown(keyword),
                                  nearest ? fmt::format(R"(did you mean "{}"?)", *nearest)
                                          : fmt::format("the statements are {}", fmt::join(known, ", ")))};
  }

  Statement read_statement(const Words& words, std::size_t line) {
    const Form& form = form_of(words.front());
    const Words parameters = words_of(form.parameters);
    const auto arguments = std::span{words}.subspan(1);
    const std::size_t required = parameters.size() - (form.parameters.ends_with(']') ? 1 : 0);
    if (arguments.size() < required || arguments.size() > parameters.size()) {
      throw ConfigError{fmt::format(R"({}; the form is "{}{}{}")",
                                    arguments.size() < required
                                        ? std::string{parameters[arguments.size()]} + " is missing"
                                        : shown(arguments[parameters.size()]) + " is one argument too many",
                                    form.keyword, parameters.empty() ? "" : " ", form.parameters)};
    }
    Statement statement{.verb = form.verb, .line = static_cast<std::uint32_t>(line) & Statement::kMaxLine};
    if (form.verb == Verb::kProbe) statement.other = append(scenario_.labels, arguments.back());
    for (std::size_t index = 0; index < required; ++index) {
      read_argument(parameters[index], arguments[index], statement);
    }
    return statement;
  }

  Statement read_permanent(const Words& words, std::size_t line) {
    constexpr std::array kAllocating{"alloc", "garbage", "refs", "fill", "list"};
    if (words.empty() || std::ranges::none_of(kAllocating, [&](auto known) {
          return equal_ignoring_case(words.front(), known);
        })) {
      throw ConfigError{fmt::format(R"("perm" stands before one of {}, as in "perm alloc a 1m")",
                                    fmt::join(kAllocating, ", "))};
    }
    Statement statement = read_statement(words, line);
    statement.permanent = true;
    return statement;
  }

  void read_argument(std::string_view parameter, std::string_view word, Statement& statement) {
    if (parameter == "NAME" || parameter == "REF") {
      statement.root = append(scenario_.names, word);
    } else if (parameter == "FROM" || parameter == "TO" || parameter == "TARGET") {
      statement.other = append(scenario_.names, word);
    } else {
      const std::size_t value = number(parameter, word, parameter == "TOTAL" ? kMaxTotal : kMaxNumber);
      if (value == 0 && (parameter == "EACH" || parameter == "K")) {
        throw ConfigError{fmt::format("{} must be at least 1", parameter)};
      }
      if (parameter == "SIZE" || parameter == "EACH") {
        statement.size = static_cast<std::uint32_t>(value);
      } else {
        statement.count = value;
      }
    }
  }

  /// finish() merges those that repeat.
  static std::uint32_t append(Words& words, std::string_view word) {
    words.push_back(word);
    return static_cast<std::uint32_t>(words.size() - 1);
  }

  static std::size_t number(std::string_view parameter, std::string_view word, std::size_t limit) {
    const std::optional<std::uint64_t> value = parse_size(word);
    if (!value) {
      throw ConfigError{fmt::format("{} is {}; write a whole number with an optional k, m or g, such as 64k",
                                    parameter, shown(word))};
    }
    if (*value > limit) {
      throw ConfigError{fmt::format("{} is {}; the limit is {}", parameter, shown(word), limit)};
    }
    return *value;
  }

  Scenario& scenario_;
  std::vector<std::size_t> open_;  ///< The repeats that await their end, outermost first.
  bool started_ = false;
};

}  // namespace

std::string shown(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string start{word.substr(0, kLongest)};
  std::ranges::replace_if(
      start, [](unsigned char byte) { return byte < ' '; }, '?');
  return fmt::format(R"("{}{}")", start, word.size() > kLongest ? "..." : "");
}

Scenario read_scenario(const std::string& path) {
  std::string text = detail::read_file(path, kMaxFileSize);
  if (text.size() > kMaxFileSize.count) {
    throw ConfigError{fmt::format(R"({}: a scenario has at most {} MiB; "repeat" makes one shorter)", path,
                                  kMaxFileSize / 1_MiB)};
  }
  if (text.find('\0') != std::string::npos) {
    throw ConfigError{path + ": the file is UTF-16 or binary; save the scenario as UTF-8"};
  }
  return parse_scenario(std::move(text), path);
}

Scenario parse_scenario(std::string source, const std::string& path) {
  Scenario scenario{.path = path, .text = std::make_unique<const std::string>(std::move(source))};
  std::string_view text = *scenario.text;
  Parser parser{scenario};
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    try {
      parser.read_line(line, number);
    } catch (const ConfigError& cause) {
      throw scenario.error_at(number, detail::explain_typography(cause.what(), line));
    }
  }
  parser.finish();
  return scenario;
}

}  // namespace gclab::bench::replay
