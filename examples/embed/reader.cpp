#include "reader.hpp"

#include <cctype>
#include <charconv>

namespace lisp {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct Reader {
  const Values& values;
  SymbolTable& symbols;
  std::string_view text;  ///< What is still to be read.
  int line = 1;

  /// The expressions up to a closing parenthesis or the end of the text.
  Ref sequence() {
    Local first{values.mutator};
    Local last{values.mutator};
    while (at_expression()) {
      const Ref cell = element();
      if (last)
        values.mutator.store(last, kCdr, cell);
      else
        first.set(cell);
      last.set(cell);
    }
    return first.get();
  }

  /// The next expression, as a list of one.
  Ref element() {
    const int start = line;
    if (stack_is_full()) throw Error{"lists nest too deep", start};
    if (take("(")) {
      const Ref list = sequence();
      if (!take(")")) throw Error{"this ( is never closed", start};
      return values.cons(list, Ref{}, start);
    }
    if (take("'")) {
      if (!at_expression()) throw Error{"nothing follows this '", start};
      const Local quoted{values.mutator, element()};
      return values.cons(values.cons(symbols.intern(values, "quote"), quoted, start), Ref{}, start);
    }
    return values.cons(atom(), Ref{}, start);
  }

  Ref atom() {
    const std::string word{text.substr(0, text.find_first_of(" \t\f\v\r\n();'"))};
    text.remove_prefix(word.size());
    if (std::ranges::any_of(word, [](unsigned char letter) { return std::iscntrl(letter) != 0; }))
      throw Error{"found a control character; the source must be UTF-8 text", line};
    if (word == "." || word.starts_with('"')) throw Error{"there are no dotted lists and no strings", line};

    std::int64_t number = 0;
    const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (end != word.data() + word.size()) return symbols.intern(values, word);
    if (problem != std::errc{}) throw Error{word + " does not fit in 64 bits", line};
    return values.integer(number);
  }

  /// Skips blanks and comments, and says whether an expression follows them.
  bool at_expression() {
    for (;;) {
      if (take(";")) text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
      if (take("\r\n") || take("\n") || take("\r"))
        ++line;
      else if (!take(" ") && !take("\t") && !take("\f") && !take("\v"))
        return !text.empty() && !text.starts_with(')');
    }
  }

  bool take(std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) text.remove_prefix(prefix.size());
    return found;
  }
};

}  // namespace

Ref read_program(const Values& values, SymbolTable& symbols, std::string_view text) {
  Reader reader{values, symbols, text};
  reader.take(kByteOrderMark);
  const Ref program = reader.sequence();
  if (!reader.text.empty()) throw Error{"this ) closes nothing", reader.line};
  return program;
}

}  // namespace lisp
