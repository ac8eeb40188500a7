#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include <gclab/bench/replay/source_text.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::bench::replay {
namespace {

constexpr Bytes kMaxFileSize = 4_MiB;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

std::string read_source(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::string text(kMaxFileSize.count + 1, '\0');
  if (!file || file.read(text.data(), std::ssize(text)).bad()) {
    const int cause = errno;
    throw std::system_error{cause, std::generic_category(), "cannot read " + path};
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > kMaxFileSize.count) {
    throw ConfigError{fmt::format(R"({}: a scenario has at most {} MiB; "repeat" makes one shorter)", path,
                                  kMaxFileSize / 1_MiB)};
  }
  if (text.find('\0') != std::string::npos) {
    throw ConfigError{path + ": the file is UTF-16 or binary; save the scenario as UTF-8"};
  }
  return text;
}

std::string_view take_line(std::string_view& rest) {
  std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line.substr(0, line.find('#'));
}

std::string shown(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string start{word.substr(0, kLongest)};
  std::ranges::replace_if(
      start, [](unsigned char byte) { return byte < ' '; }, '?');
  return fmt::format(R"("{}{}")", start, word.size() > kLongest ? "..." : "");
}

}  // namespace gclab::bench::replay
