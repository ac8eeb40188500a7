#include <algorithm>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/file_syntax.hpp>

namespace gclab::detail {
namespace {

constexpr std::string_view kBlanks = " \t\f\v\r\n";
constexpr std::string_view kLineEnds = "\r\n";

class Scanner {
 public:
  Scanner(std::string_view text, FileSyntax syntax, std::string_view file)
      : rest_{text}, syntax_{syntax}, file_{file} {}

  /// Passes blanks and comments. False at the end of the text.
  bool find_word() {
    while (at(kBlanks) || at("#")) {
      if (take() != '#') continue;
      while (!rest_.empty() && !at(kLineEnds)) take();
    }
    return !rest_.empty();
  }

  FileWord read_word() {
    FileWord word{"", line_};
    while (!rest_.empty() && !at(kBlanks) && !(syntax_ == FileSyntax::kArguments && at("#")))
      word.text += at("\"'") ? read_quoted() : std::string{take()};
    return word;
  }

  bool at(std::string_view characters) const {
    return !rest_.empty() && characters.find(rest_.front()) != characters.npos;
  }

 private:
  char take() {
    const char taken = rest_.front();
    rest_.remove_prefix(1);
    if (taken == '\n' || (taken == '\r' && !at("\n"))) ++line_;
    return taken;
  }

  std::string read_quoted() {
    const std::size_t opened = line_;
    const bool spans_lines = syntax_ == FileSyntax::kVmOptions;
    const char quote = take();
    std::string text;
    while (!rest_.empty() && (spans_lines || !at(kLineEnds))) {
      const char taken = take();
      if (taken == quote) return text;
      text += taken == '\\' && syntax_ == FileSyntax::kArguments ? read_escaped() : std::string{taken};
    }
    if (spans_lines) throw ConfigError{fmt::format("{}:{}: a quote opens and never closes", file_, opened)};
    return text;
  }

  std::string read_escaped() {
    if (rest_.empty() || at(kLineEnds)) {
      while (at(kBlanks)) take();
      return "";
    }
    const char taken = take();
    const std::size_t control = std::string_view{"nrtf"}.find(taken);
    return {control == std::string_view::npos ? taken : "\n\r\t\f"[control]};
  }

  std::string_view rest_;
  FileSyntax syntax_;
  std::string_view file_;
  std::size_t line_ = 1;
};

}  // namespace

std::vector<FileWord> split_options_file(std::string_view text, FileSyntax syntax, std::string_view file,
                                         std::vector<std::string>& notes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.find('\0') != text.npos)
    throw ConfigError{fmt::format("{}: the file is UTF-16 or binary; save the options as UTF-8", file)};

  std::vector<FileWord> words;
  for (Scanner scanner{text, syntax, file}; scanner.find_word();) {
    FileWord word = scanner.read_word();
    if (scanner.at("#")) {
      notes.push_back(
          fmt::format("{}:{}: {} has no effect: as in java, a '#' that touches it makes it a part "
                      "of the comment",
                      file, word.line, word.text));
    } else {
      words.push_back(std::move(word));
    }
  }
  return words;
}

}  // namespace gclab::detail
