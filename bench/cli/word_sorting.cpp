#include <algorithm>
#include <cctype>

#include <gclab/bench/cli/word_sorting.hpp>
#include <gclab/core/flags/launcher.hpp>

namespace gclab::bench {

bool is_jvm_option(const std::string& word) {
  if (word.starts_with("--")) return detail::is_long_launcher_option(word);
  return word.starts_with('-') && std::isalpha(static_cast<unsigned char>(word[1])) != 0 && word != "-h";
}

std::pair<std::optional<std::string>, std::vector<std::string>> take_command(
    std::span<const std::string> words) {
  std::vector<std::string> rest{words.begin(), words.end()};
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (detail::takes_next_word(word)) {
      ++at;
    } else if (!is_jvm_option(word) && !word.starts_with('@')) {
      if (word.starts_with('-')) break;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at));
      return {word, rest};
    }
  }
  return {std::nullopt, rest};
}

SortedWords sort_words(std::span<const std::string> words, std::span<const Parameter> parameters) {
  auto vacancies =
      std::ranges::count_if(parameters, [](const Parameter& one) { return !one.name.starts_with("--"); });
  SortedWords sorted;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string name = word.substr(0, word.find('='));
    const auto option =
        word.starts_with("--") ? std::ranges::find(parameters, name, &Parameter::name) : parameters.end();
    const bool is_declared = option != parameters.end();
    const bool has_next = at + 1 < words.size();
    if (is_declared || name == "--plugin" || word == "--help" || word == "-h" || word == "--") {
      sorted.own.push_back(word);
      const bool takes_value =
          word == name && (is_declared ? !option->value_name.empty() : name == "--plugin");
      if (takes_value && has_next && !is_jvm_option(words[at + 1])) sorted.own.push_back(words[++at]);
    } else if (is_jvm_option(word) || word.starts_with("--") || word.starts_with('@') ||
               detail::is_java_command(word) || vacancies == 0) {
      sorted.java.push_back(word);
      if (detail::takes_next_word(word) && has_next) sorted.java.push_back(words[++at]);
    } else {
      sorted.own.push_back(word);
      --vacancies;
    }
  }
  return sorted;
}

}  // namespace gclab::bench
