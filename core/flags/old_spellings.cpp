#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <gclab/core/flags/old_spellings.hpp>

namespace gclab::detail {
namespace {

struct Renaming {
  std::string_view old;
  std::string_view today;
};

// clang-format off
constexpr auto kWholeOptions = std::to_array<Renaming>({
    {"-verbosegc", "-verbose:gc"}, {"-Xconcgc", "-XX:+UseConcMarkSweepGC"},
    {"-Xnoconcgc", "-XX:-UseConcMarkSweepGC"}, {"-Xnoincgc", "-XX:-UseConcMarkSweepGC"}});
constexpr auto kBeforeSizes = std::to_array<Renaming>({{"-mx", "-Xmx"}, {"-ms", "-Xms"}, {"-ss", "-Xss"}});
constexpr auto kBeforePaths = std::to_array<Renaming>({
    {"-cp=", kClassPath}, {"-classpath=", kClassPath}, {"--class-path=", kClassPath}, {"-p=", "--module-path="}});
/// The first takes a fraction, and the second a percentage.
constexpr auto kBeforeFractions = std::to_array<Renaming>({
    {"-Xminf", "-XX:MinHeapFreeRatio="}, {"-Xmaxf", "-XX:MaxHeapFreeRatio="}});
constexpr auto kFlagNames = std::to_array<Renaming>({
    {"DefaultMaxRAMFraction", "MaxRAMFraction"}, {"UseGCTimeLimit", "UseGCOverheadLimit"},
    {"ParallelCMSThreads", "ConcGCThreads"}, {"ParallelMarkingThreads", "ConcGCThreads"},
    {"CMSMarkStackSize", "MarkStackSize"}, {"G1MarkStackSize", "MarkStackSize"},
    {"CMSMarkStackSizeMax", "MarkStackSizeMax"}, {"ParCMSPromoteBlocksToClaim", "CMSParPromoteBlocksToClaim"},
    {"ParallelGCOldGenAllocBufferSize", "OldPLABSize"}, {"ParallelGCToSpaceAllocBufferSize", "YoungPLABSize"},
    {"UseTLE", "UseTLAB"}, {"ResizeTLE", "ResizeTLAB"}, {"PrintTLE", "PrintTLAB"}, {"TLESize", "TLABSize"}});
// clang-format on

std::optional<int> percentage_of(std::string_view text) {
  double fraction = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), fraction);
  if (error != std::errc{} || rest != text.end() || !(fraction >= 0 && fraction <= 1)) return std::nullopt;
  return static_cast<int>(fraction * 100);
}

std::string rename_flag(std::string option) {
  const std::size_t start = option.find_first_not_of("+-", std::string_view{"-XX:"}.size());
  if (start == option.npos) return option;
  const std::string name = option.substr(start, option.find('=') - start);
  for (const auto& [old, today] : kFlagNames) {
    if (name == old) option.replace(start, name.size(), today);
  }
  return option;
}

std::string rename_option(const std::string& option) {
  if (option.starts_with("-XX:")) return rename_flag(option);
  for (const auto& [old, today] : kWholeOptions) {
    if (option == old) return std::string{today};
  }
  for (const auto& [old, today] : kBeforeSizes) {
    if (option.starts_with(old) && std::isdigit(static_cast<unsigned char>(option[old.size()])) != 0)
      return fmt::format("{}{}", today, option.substr(old.size()));
  }
  for (const auto& [old, today] : kBeforePaths) {
    if (option.starts_with(old)) return fmt::format("{}{}", today, option.substr(old.size()));
  }
  for (const auto& [old, today] : kBeforeFractions) {
    if (!option.starts_with(old)) continue;
    if (const auto percent = percentage_of(option.substr(old.size())))
      return fmt::format("{}{}", today, *percent);
  }
  return option;
}

}  // namespace

std::vector<std::string> todays_spelling(const std::string& option) {
  if (option == "-Xincgc") return {"-XX:+UseConcMarkSweepGC", "-XX:+CMSIncrementalMode"};
  return {rename_option(option)};
}

}  // namespace gclab::detail
