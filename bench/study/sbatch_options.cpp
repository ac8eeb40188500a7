#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include <fmt/format.h>

#include <gclab/bench/study/sbatch_options.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab::bench::study {
namespace {

struct SbatchSpelling {
  std::string_view name;
  char letter = 0;
  std::string_view needs = "a value";  ///< Empty if it can stand alone.
};

/// Those that have a letter, those that a sweep acts on, and those whose names begin such a one's.
constexpr auto kSbatchSpellings = std::to_array<SbatchSpelling>({
    {"account", 'A'},
    {"array", 'a', "a throttle, such as %4"},
    {"bb"},
    {"bbf", 0, "a file"},
    {"begin", 'b'},
    {"chdir", 'D', "a folder"},
    {"clusters", 'M', "a cluster"},
    {"constraint", 'C'},
    {"container", 0, "a folder"},
    {"core-spec", 'S'},
    {"cpus-per-task", 'c'},
    {"dependency", 'd'},
    {"distribution", 'm'},
    {"error", 'e', "a file"},
    {"exclude", 'x'},
    {"exclusive", 0, ""},
    {"export"},
    {"export-file", 0, "a file"},
    {"extra"},
    {"extra-node-info", 'B'},
    {"gpus", 'G'},
    {"help", 'h', ""},
    {"hold", 'H', ""},
    {"input", 'i', "a file"},
    {"job-name", 'J'},
    {"licenses", 'L'},
    {"mem"},
    {"mem-per-cpu"},
    {"mem-per-gpu"},
    {"no-kill", 'k', ""},
    {"nodefile", 'F', "a file"},
    {"nodelist", 'w'},
    {"nodes", 'N'},
    {"ntasks", 'n'},
    {"output", 'o', "a file"},
    {"overcommit", 'O', ""},
    {"oversubscribe", 's', ""},
    {"partition", 'p'},
    {"qos", 'q'},
    {"quiet", 'Q', ""},
    {"test-only", 0, ""},
    {"time", 't'},
    {"usage", 0, ""},
    {"verbose", 'v', ""},
    {"version", 'V', ""},
    {"wait", 'W', ""},
    {"wrap"},
});

/// The rest of those that need a value. Without one, each would swallow the argument that follows it.
constexpr std::string_view kOtherValuedOptions =
    " acctg-freq batch cluster-constraint comment cores-per-socket cpu-freq cpus-per-gpu deadline delay-boot"
    " gid gpu-bind gpu-freq gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint"
    " kill-on-invalid-dep mail-type mail-user mcs-label mem-bind mincpus network ntasks-per-core"
    " ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode power prefer priority profile reservation"
    " signal sockets-per-node switches thread-spec threads-per-core time-min tmp uid wait-all-nodes wckey ";

/// sbatch takes any start of a name that fits no other.
SbatchSpelling long_spelling(std::string_view name) {
  const auto exact = std::ranges::find(kSbatchSpellings, name, &SbatchSpelling::name);
  if (exact != kSbatchSpellings.end()) return *exact;
  const auto fits = [&](const SbatchSpelling& known) { return known.name.starts_with(name); };
  if (std::ranges::count_if(kSbatchSpellings, fits) == 1)
    return *std::ranges::find_if(kSbatchSpellings, fits);
  if (kOtherValuedOptions.find(fmt::format(" {} ", name)) != std::string_view::npos) return {.name = name};
  return {.name = name, .needs = ""};
}

/// As in a batch script: quotes keep a word together, and a # that opens a word starts a comment.
void add_script_words(const Item& source, std::string_view line, std::vector<Item>& words) {
  constexpr std::string_view kBlanks = " \t\r";
  constexpr std::string_view kDirective = "#SBATCH";
  std::size_t at = line.find_first_not_of(kBlanks);
  if (at != std::string_view::npos && line.substr(at).starts_with(kDirective)) at += kDirective.size();
  while ((at = line.find_first_not_of(kBlanks, at)) != std::string_view::npos && line[at] != '#') {
    std::string& word = words.emplace_back(Item{"", source.place, source.folder}).text;
    for (; at < line.size() && kBlanks.find(line[at]) == std::string_view::npos; ++at) {
      if (line[at] != '"' && line[at] != '\'') {
        word += line[at];
        continue;
      }
      const std::size_t close = line.find(line[at], at + 1);
      if (close == std::string_view::npos)
        source.refuse(fmt::format("a quote never closes: {}", line.substr(at)));
      word += line.substr(at + 1, close - at - 1);
      at = close;
    }
  }
}

/// A lone --name=value needs no quotes, whatever spaces and apostrophes its value holds.
bool is_lone_option(std::string_view text) {
  const std::size_t sign = text.find_first_of("= \t");
  if (!text.starts_with("--") || sign == std::string_view::npos || text[sign] != '=') return false;
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return !text.ends_with(' ') &&
         std::ranges::none_of(std::array{"=\"", "='", " -", " #", "\t", "\r", "\n"}, holds);
}

std::vector<Item> sbatch_words(const std::vector<Item>& strings) {
  std::vector<Item> words;
  for (const Item& source : strings) {
    if (is_lone_option(source.text)) {
      words.push_back(source);
      continue;
    }
    std::istringstream lines{source.text};
    for (std::string line; std::getline(lines, line);) add_script_words(source, line, words);
  }
  for (const Item& word : words) checked_at(word, [&] { detail::refuse_pasted(word.text); });
  return words;
}

bool opens_an_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// The option that a word names, and any value that the word holds too.
std::pair<SbatchSpelling, std::optional<std::string>> spelling_and_value(const Item& word) {
  const std::string_view text = word.text;
  if (!opens_an_option(text) || text == "--") {
    word.refuse(fmt::format(R"("{}" is no option of sbatch; put a value that has spaces in quotes)", text));
  }
  const std::size_t sign = text.find('=');
  if (text.starts_with("--")) {
    return {long_spelling(text.substr(0, sign).substr(2)),
            sign == std::string_view::npos ? std::nullopt : std::optional{word.text.substr(sign + 1)}};
  }
  // sbatch would take -exclusive for a file of errors that is called "xclusive".
  if (std::ranges::count(kSbatchSpellings, text.substr(0, sign).substr(1), &SbatchSpelling::name) > 0)
    word.refuse(fmt::format("write -{} with two dashes", text));
  const auto known = std::ranges::find(kSbatchSpellings, text[1], &SbatchSpelling::letter);
  if (known == kSbatchSpellings.end() || (known->needs.empty() && text.size() > 2))
    word.refuse(fmt::format(R"(unknown option "{}"; write it as --name or --name=value)", text));
  return {*known, text.size() == 2 ? std::nullopt : std::optional{word.text.substr(sign == 2 ? 3 : 2)}};
}

}  // namespace

std::vector<SbatchOption> read_sbatch_options(const std::vector<Item>& strings) {
  const std::vector<Item> words = sbatch_words(strings);
  std::vector<SbatchOption> options;
  for (auto next = words.begin(); next != words.end();) {
    const Item& word = *next++;
    auto [spelling, value] = spelling_and_value(word);
    // The script and its arguments are the sweep's to give, so a plain word can only be a value.
    if (!value && next != words.end() && !opens_an_option(next->text)) value = (next++)->text;
    if (!value && !spelling.needs.empty()) word.refuse(fmt::format("{} needs {}", word.text, spelling.needs));
    options.push_back({std::string{spelling.name}, std::move(value), word});
  }
  return options;
}

}  // namespace gclab::bench::study
