#include <algorithm>
#include <cctype>
#include <charconv>
#include <istream>
#include <set>
#include <utility>

#include <gclab/bench/jvm/logs/log_reader.hpp>

namespace gclab::bench::jvm {
namespace {

/// A JVM counts in 64 bits, so what is no smaller is no number of its own.
constexpr double kTooLarge = 0x1p64;

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool take(std::string_view& text, std::string_view lead) {
  if (!text.starts_with(lead)) return false;
  text.remove_prefix(lead.size());
  return true;
}

/// Such as "640K" or "7.5M".
std::optional<Bytes> take_size(std::string_view& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [unit, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  const std::size_t power = unit != end ? std::string_view{"BKMG"}.find(*unit) : text.npos;
  if (error != std::errc{} || power == text.npos) return std::nullopt;
  const double bytes = number * static_cast<double>(std::size_t{1} << (10 * power));
  if (!is_digit(text.front()) || bytes >= kTooLarge) return std::nullopt;
  text = {unit + 1, end};
  return Bytes{static_cast<std::size_t>(bytes)};
}

/// Passes over a percentage.
Bytes take_capacity(std::string_view& text) {
  if (!take(text, "(")) return {};
  const Bytes capacity = take_size(text).value_or(Bytes{});
  text = after(text, ")");
  return capacity;
}

/// A JVM writes numbers as its locale does.
void use_decimal_points(std::string& line) {
  for (std::size_t at = 1; at + 1 < line.size(); ++at) {
    if (line[at] == ',' && is_digit(line[at - 1]) && is_digit(line[at + 1])) line[at] = '.';
  }
}

}  // namespace

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at != text.npos ? text.substr(at + marker.size()) : std::string_view{};
}

std::optional<double> leading_number(std::string_view text) {
  while (take(text, " ")) continue;
  double number = 0;
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  return number < kTooLarge ? std::optional{number} : std::nullopt;
}

std::optional<double> trailing_number(std::string_view text, std::string_view unit) {
  if (!text.ends_with(unit)) return std::nullopt;
  text.remove_suffix(unit.size());
  return leading_number(text.substr(text.find_last_not_of("0123456789.") + 1));
}

std::optional<Occupancy> occupancy_in(std::string_view text) {
  for (; !text.empty(); text = after(text, " ")) {
    std::string_view rest = text;
    const std::optional<Bytes> before = take_size(rest);
    if (!before) continue;
    const Bytes capacity = take_capacity(rest);
    if (take(rest, "->")) {
      if (const std::optional<Bytes> later = take_size(rest))
        return Occupancy{*before, *later, take_capacity(rest)};
    } else if (capacity != Bytes{}) {
      return Occupancy{*before, *before, capacity};
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> parenthesised(std::string_view text) {
  std::vector<std::string_view> groups;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' && depth++ == 0) start = at + 1;
    if (text[at] == ')' && depth > 0 && --depth == 0) groups.push_back(text.substr(start, at - start));
  }
  return groups;
}

const char* lasting(std::string_view name) {
  static std::set<std::string> names;
  return names.emplace(name).first->c_str();
}

GcLog LogReader::read(std::istream& text, LogPart part) && {
  std::uint64_t position = 0;
  std::string line;
  const auto read_up_to = [&](std::uint64_t end) {
    for (; position < end && std::getline(text, line); position += line.size() + 1) {
      use_decimal_points(line);
      read_line(line);
    }
  };
  read_up_to(part.from);
  log_ = {};
  read_up_to(part.to);
  return std::move(log_);
}

void LogReader::add_pause(LoggedPause pause) {
  for (LoggedCollection& collection : pause) {
    if (collection.kind == CollectionKind::kFull)
      collection.interrupted_cycle = std::exchange(in_cycle_, false) || collection.interrupted_cycle;
    in_cycle_ = in_cycle_ || collection.starts_cycle;
  }
  log_.pauses.push_back(std::move(pause));
}

void LogReader::add_phase(std::string_view name, double end_seconds, double seconds) {
  log_.phases.push_back({.name = lasting(name), .start_seconds = end_seconds - seconds, .seconds = seconds});
}

void LogReader::complete_cycle() {
  if (std::exchange(in_cycle_, false)) ++log_.completed_cycles;
}

LoggedPause LogReader::nest(LoggedCollection outer, LoggedCollection inner, bool young_has_run) {
  const double start = outer.start_seconds;
  const double seconds = outer.seconds;
  if (outer.kind.is_young && !young_has_run) {
    inner.start_seconds = start;
    inner.seconds = seconds;
    return {inner};
  }
  outer.seconds = std::max(0.0, seconds - inner.seconds);
  LoggedPause pause = outer.kind.is_young ? LoggedPause{outer, inner} : LoggedPause{inner, outer};
  pause[0].start_seconds = start;
  pause[1].start_seconds = start + pause[0].seconds;
  return pause;
}

}  // namespace gclab::bench::jvm
