// Files nest one way only, so there are no cycles: the line may name an @file, either may name a
// VMOptionsFile, and any of the three a Flags file.
#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/flags/file_syntax.hpp>
#include <gclab/core/flags/launcher.hpp>
#include <gclab/core/flags/old_spellings.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/core/flags/typography.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::detail {
namespace {

constexpr Bytes kMaxFilesSize = 1_MiB;
constexpr std::string_view kVmOptionsFile = "-XX:VMOptionsFile=";
constexpr std::string_view kFlagsFile = "-XX:Flags=";

struct Word {
  std::string place() const { return syntax ? fmt::format("{}:{}", file, line) : ""; }
  [[noreturn]] void refuse(std::string_view cause) const {
    throw ConfigError{syntax ? fmt::format("{}: {}", place(), cause) : std::string{cause}};
  }

  std::string text;
  std::optional<FileSyntax> syntax{};  ///< Of its file, if it is in one.
  std::string file{};
  std::size_t line = 0;
};

class Expansion {
 public:
  Expansion(std::span<const std::string> words, std::filesystem::path folder) : folder_{std::move(folder)} {
    for (const std::string& word : words) pending_.push_back({word});
  }

  OptionLine finish() && {
    while (const std::optional<Word> word = next()) take(*word);
    // The JVM reads only the last Flags file, and lets every other option override it.
    if (flags_file_) {
      std::vector<Word> later = std::exchange(kept_, {});
      for (const Word& word : words_in(*flags_file_, kFlagsFile, FileSyntax::kFlags)) keep_setting(word);
      kept_.insert(kept_.end(), later.begin(), later.end());
    }
    for (const Word& word : kept_) {
      line_.options.push_back(word.text);
      line_.places.push_back(word.place());
    }
    return std::move(line_);
  }

 private:
  /// An @file may stand for any word, even an option's value.
  std::optional<Word> next() {
    while (!pending_.empty()) {
      Word word = std::move(pending_.front());
      pending_.pop_front();
      if (word.syntax || !reads_at_files_ || !word.text.starts_with('@')) return word;
      if (word.text.starts_with("@@")) return Word{word.text.substr(1)};
      read_next(words_in(word, "@", FileSyntax::kArguments));
    }
    return std::nullopt;
  }

  void read_next(const std::vector<Word>& words) {
    pending_.insert(pending_.begin(), words.begin(), words.end());
  }

  void take(Word word) {
    const std::string& text = word.text;
    if (text.starts_with(kVmOptionsFile)) {
      if (word.syntax == FileSyntax::kVmOptions)
        word.refuse("A VM options file may not refer to a VM options file.");
      read_next(words_in(word, kVmOptionsFile, FileSyntax::kVmOptions));
    } else if (text.starts_with(kFlagsFile)) {
      if (flags_file_ && flags_file_->text != text)
        line_.notes.push_back(
            fmt::format("{} has no effect: only the last such file is read", flags_file_->text));
      flags_file_ = word;
    } else if (text == "--disable-@files") {
      reads_at_files_ = false;
    } else if (is_java_command(text)) {
      expects_class_ = true;
    } else if (names_program(text, expects_class_)) {
      drop_program(word);
    } else if (text.starts_with('@')) {
      word.refuse(fmt::format("Unrecognized option: {}{}", text,
                              word.syntax ? "\nA file cannot name an @file." : ""));
    } else if (word.syntax && !text.starts_with('-')) {
      word.refuse(explain_stray(text));
    } else {
      if (takes_next_word(text)) word.text += '=' + value_after(word);
      keep(word);
    }
  }

  static std::string explain_stray(const std::string& text) {
    const std::string_view typography = advise_on_typography(text);
    return fmt::format(
        "Unrecognized option: {:.200}\n{}", text,
        typography.empty() ? "An option starts with '-', and a value with spaces needs quotes." : typography);
  }

  std::string value_after(const Word& option) {
    const std::optional<Word> value = next();
    if (!value || value->text.starts_with('-')) option.refuse(option.text + " needs a value");
    return value->text;
  }

  void keep(Word word) {
    for (std::string& text : todays_spelling(word.text)) {
      expects_class_ = expects_class_ || text.starts_with(kClassPath);
      word.text = std::move(text);
      kept_.push_back(word);
    }
  }

  void keep_setting(Word word) {
    if (word.text.starts_with("-X"))
      word.refuse(
          fmt::format("Unrecognized VM option '{}'\nA Flags file holds +Name, -Name and Name=value, "
                      "without -XX:. Give a file of whole options as @file.",
                      word.text));
    word.text.insert(0, "-XX:");
    if (word.text.starts_with(kFlagsFile) || word.text.starts_with(kVmOptionsFile))
      word.refuse("A Flags file cannot name another file of options.");
    keep(word);
  }

  /// What follows a file that names the program is the user's again, so that flags can be added to it.
  void drop_program(const Word& first) {
    std::vector<std::string> program{first.text};
    for (; !pending_.empty() && (!first.syntax || pending_.front().file == first.file); pending_.pop_front())
      program.push_back(pending_.front().text);
    line_.notes.push_back(fmt::format("{} has no effect: it is the program to run, with its arguments",
                                      fmt::join(program, " ")));
    expects_class_ = true;
  }

  std::vector<Word> words_in(const Word& option, std::string_view prefix, FileSyntax syntax) {
    const std::string name = option.text.substr(prefix.size());
    if (name.empty()) option.refuse(option.text + " needs the name of a file");
    const std::string file = (folder_ / name).string();
    std::string text;
    try {
      text = read_file(file, room_);
    } catch (const ConfigError& error) {
      option.refuse(error.what());
    }
    if (text.size() > room_.count)
      option.refuse(fmt::format("{}: the options files are past the limit of {} MiB in all", file,
                                kMaxFilesSize / 1_MiB));
    room_ -= Bytes{text.size()};

    std::vector<Word> words;
    for (FileWord& word : split_options_file(text, syntax, file, line_.notes))
      words.push_back({std::move(word.text), syntax, file, word.line});
    return words;
  }

  std::filesystem::path folder_;
  std::deque<Word> pending_;
  std::vector<Word> kept_;
  std::optional<Word> flags_file_;
  OptionLine line_;
  Bytes room_ = kMaxFilesSize;
  bool reads_at_files_ = true;
  bool expects_class_ = false;
};

}  // namespace

RefusedOption OptionLine::locate(const RefusedOption& refusal) const {
  const auto found = std::ranges::find(options, refusal.option());
  if (found == options.end()) return refusal;
  const std::string& place = places[static_cast<std::size_t>(found - options.begin())];
  return place.empty() ? refusal : RefusedOption{fmt::format("{}: {}", place, refusal.what()), *found};
}

OptionLine read_options(std::span<const std::string> words, const std::filesystem::path& folder) {
  return Expansion{words, folder}.finish();
}

std::vector<std::string> expand_options(std::span<const std::string> words,
                                        const std::filesystem::path& folder) {
  return read_options(words, folder).options;
}

}  // namespace gclab::detail
