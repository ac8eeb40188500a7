#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include <gclab/bench/base/words.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/jvm/program_line.hpp>
#include <gclab/core/flags/file_syntax.hpp>
#include <gclab/core/flags/launcher.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench::jvm {
namespace {

/// Whether a replay would heed it. Given to the program alone, it would make the two heaps unlike.
bool shapes_the_heap(const std::string& flag, const FlagSet& known) {
  const Options options{{flag}};
  return switches_collector(flag) || std::ranges::any_of(options.given, [&](const auto& name_and_value) {
           const FlagBase* const found = known.find(name_and_value.first);
           return found != nullptr && found->scope().group->honoured();
         });
}

bool introduces_program(const std::string& option) {
  return option == "-jar" || option == "-m" || option == "--module" || option.starts_with("--module=");
}

std::vector<std::string> words_in_argument_file(const std::string& path, std::vector<std::string>& notes) {
  constexpr Bytes kLargest = 16_MiB;
  const std::string text = detail::read_file(path, kLargest);
  if (text.size() > kLargest.count)
    throw ConfigError{fmt::format("{} is past the limit of {} MiB for an @file", path, kLargest / 1_MiB)};
  std::vector<std::string> words;
  for (detail::FileWord& word : detail::split_options_file(text, detail::FileSyntax::kArguments, path, notes))
    words.push_back(std::move(word.text));
  return words;
}

}  // namespace

ProgramLine::ProgramLine(std::span<const std::string> words, std::filesystem::path where,
                         const FlagSet& known)
    : folder{std::move(where)} {
  if (words.empty() || !detail::is_java_command(words.front()))
    throw ConfigError{R"(a program's line must start with "java", as in: java -jar app.jar)"};
  std::deque<std::string> pending{words.begin() + 1, words.end()};
  std::size_t from_file = 0;  // So many at the front. A file cannot name another.
  bool is_value = false;
  for (; !pending.empty(); pending.pop_front()) {
    const std::string word = pending.front();
    if (from_file > 0) {
      --from_file;
    } else if (word.starts_with('@') && !word.starts_with("@@")) {
      const std::vector<std::string> read = words_in_argument_file(folder / word.substr(1), warnings);
      pending.insert(pending.begin() + 1, read.begin(), read.end());
      from_file = read.size();
      continue;
    }
    if (std::exchange(is_value, false)) {
      rest.push_back(word);
      continue;
    }
    if (!word.starts_with('-') || introduces_program(word)) break;
    is_value = detail::takes_next_word(word);
    add_option(word, known);
  }
  if (pending.empty()) throw ConfigError{"the java line names no class, -jar or module to run"};
  rest.insert(rest.end(), pending.begin(), pending.end());
}

void ProgramLine::add_option(const std::string& word, const FlagSet& known) {
  if (!starts_with_any(word, {"-XX:", "-Xlog", "-Xm", "-ms", "-mx"})) return rest.push_back(word);
  for (const std::string& flag : detail::expand_options({&word, 1}, folder)) {
    if (shapes_the_heap(flag, known)) {
      warnings.push_back(flag + " is left out of the program's line: only gclab's own flags decide the heap");
    } else {
      flags.push_back(flag);
    }
  }
}

}  // namespace gclab::bench::jvm
