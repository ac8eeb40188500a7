#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include <gclab/core/flags/launcher.hpp>

namespace gclab::detail {
namespace {

/// Their value follows an equals sign or a space.
constexpr std::array kWithValue{"--add-modules",         "--add-opens",     "--add-exports",
                                "--add-reads",           "--limit-modules", "--module-path",
                                "--upgrade-module-path", "--patch-module",  "--enable-native-access"};
/// Their value follows an equals sign.
constexpr std::array kWithJoinedValue{"--illegal-access", "--illegal-native-access", "--finalization",
                                      "--sun-misc-unsafe-memory-access"};
constexpr std::array kWithoutValue{"--enable-preview", "--show-version", "--show-module-resolution"};
/// Options with a value that have another spelling, or name the program.
constexpr std::array kOthersWithValue{"-cp",  "-classpath", "--class-path", "-p",
                                      "-jar", "-m",         "--module",     "--source"};

bool is_among(const auto& names, std::string_view word) {
  return std::ranges::find(names, word) != names.end();
}

bool is_class_name(std::string_view word) {
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '$';
  };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word.front())) != 0 &&
         std::ranges::all_of(word, fits);
}

}  // namespace

std::vector<std::string> long_launcher_options() {
  std::vector<std::string> syntaxes{kWithoutValue.begin(), kWithoutValue.end()};
  for (const char* name : kWithValue) syntaxes.push_back(fmt::format("{}=<value>", name));
  for (const char* name : kWithJoinedValue) syntaxes.push_back(fmt::format("{}=<value>", name));
  return syntaxes;
}

bool is_long_launcher_option(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return is_among(kWithValue, name) || is_among(kWithJoinedValue, name) || is_among(kWithoutValue, name);
}

bool takes_next_word(std::string_view word) {
  return is_among(kWithValue, word) || is_among(kOthersWithValue, word);
}

bool is_java_command(std::string_view word) {
  const std::string_view name = word.substr(word.find_last_of("/\\") + 1);
  return !word.starts_with('-') && is_among(std::array{"java", "java.exe", "javaw.exe"}, name);
}

bool names_program(std::string_view word, bool expects_class) {
  if (word.starts_with('-'))
    return is_among(std::array{"-jar", "-m", "--module", "--source", "-version", "--version"}, word) ||
           word.starts_with("--module=");
  if (word.ends_with(".java")) return true;
  if (!is_class_name(word)) return false;
  const std::size_t dot = word.rfind('.');
  return expects_class ||
         (dot < word.size() - 1 && std::isupper(static_cast<unsigned char>(word[dot + 1])) != 0);
}

}  // namespace gclab::detail
