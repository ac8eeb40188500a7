#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab::detail {
namespace {

using Marks = std::span<const char* const>;

constexpr std::array kDashes{"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212", "\uFF0D"};
constexpr std::array kQuotes{"\u2018", "\u2019", "\u201A", "\u201C", "\u201D", "\u201E"};
constexpr std::array kInvisibles{"\r",     "\u00A0", "\u00AD", "\u2002", "\u2003", "\u2007",
                                 "\u2009", "\u200A", "\u200B", "\u200E", "\u200F", "\u2028",
                                 "\u202F", "\u2060", "\u3000", "\uFEFF"};

bool holds_any(std::string_view text, Marks marks) {
  return std::ranges::any_of(marks, [&](const char* mark) { return text.find(mark) != text.npos; });
}

bool opens_with_any(std::string_view text, Marks marks) {
  return std::ranges::any_of(marks, [&](const char* mark) { return text.starts_with(mark); });
}

bool opens_option(std::string_view text) {
  return text.size() > 1 && text[0] == '-' &&
         (text[1] == '-' || std::isalpha(static_cast<unsigned char>(text[1])) != 0);
}

bool stands_between_arguments(std::string_view mark, std::string_view text) {
  for (std::size_t at = text.find(mark); at != text.npos; at = text.find(mark, at + 1)) {
    const std::string_view rest = text.substr(at + mark.size());
    if (at == 0 || rest.empty() || opens_option(rest)) return true;
  }
  return false;
}

}  // namespace

bool holds_invisible(std::string_view text) { return holds_any(text, kInvisibles); }

std::string_view advise_on_typography(std::string_view text) {
  if (holds_any(text, kDashes))
    return "It holds a typographic dash, as pasted from a document; type a plain '-' instead.";
  if (holds_any(text, kQuotes))
    return "It holds curly quotes, as pasted from a document; type plain ones instead.";
  if (holds_invisible(text)) {
    return "It holds an invisible character (a no-break space, byte-order mark or carriage return); retype "
           "it.";
  }
  return {};
}

std::string explain_typography(std::string_view refusal, std::string_view text) {
  const std::string_view advice = advise_on_typography(text);
  return refusal.find(advice) != refusal.npos ? std::string{refusal} : fmt::format("{}\n{}", refusal, advice);
}

void refuse_pasted(std::string_view argument) {
  const auto parts = [&](const char* mark) { return stands_between_arguments(mark, argument); };
  if (opens_with_any(argument.substr(argument.starts_with('-') ? 1 : 0), kDashes) ||
      std::ranges::any_of(kInvisibles, parts)) {
    throw ConfigError{explain_typography(fmt::format("Unrecognized option: {}", argument), argument)};
  }
}

}  // namespace gclab::detail
