// Reads the log of JDK 8. An event is a pair of brackets after a time stamp, and has its parts inside:
//
//   0.058: [GC (Allocation Failure) 0.058: [ParNew: 5504K->640K(6144K), 0.0244080 secs] 5504K->...
//
// Lines mean nothing, since concurrent threads write their own events into the middle of a pause's.
#include <algorithm>
#include <array>
#include <cstdio>

#include <fmt/format.h>

#include <gclab/bench/jvm/logs/log_reader.hpp>
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::jvm {
namespace {

/// That the text ends with. Two threads that stamp at once write "1.2341.235: : ".
std::optional<double> stamp_ending(std::string_view text) {
  if (const std::size_t number = text.find_last_not_of("0123456789: ");
      number != text.npos && text[number] == '#')
    text = text.substr(0, number);  // Of PrintGCID.
  if (!text.ends_with(": ")) return std::nullopt;
  text = text.substr(0, text.find_last_not_of(": ") + 1);
  text = text.substr(text.find_last_not_of("0123456789.") + 1);
  constexpr std::size_t kFraction = 4;  // With its point.
  if (text.size() <= kFraction || text[text.size() - kFraction] != '.') return std::nullopt;
  if (const std::size_t other = text.rfind('.', text.size() - kFraction - 1); other != text.npos)
    text.remove_prefix(std::min(text.size(), other + kFraction));
  return leading_number(text);
}

/// Its names of arrays open brackets that nothing closes.
bool is_row_of_histogram(std::string_view line) {
  unsigned long bytes = 0;
  return std::sscanf(std::string{line}.c_str(), "%*u: %*u %lu", &bytes) == 1;
}

bool is_pause(std::string_view text) {
  constexpr std::array kLeads{"GC (", "GC--", "GC pause", "GC remark", "GC cleanup", "Full GC"};
  // Without PrintGCCause, a size or the stamp of a part follows the name.
  const bool has_no_cause = text.starts_with("GC") && (text == "GC " || leading_number(text.substr(2)));
  return has_no_cause ||
         std::ranges::any_of(kLeads, [&](const char* lead) { return text.starts_with(lead); });
}

class Jdk8Reader final : public LogReader {
  struct Part {
    std::optional<Occupancy> occupancy;
    double seconds = 0;
  };

  struct Bracket {
    double stamp = 0;
    std::string text;  ///< Without the brackets inside it.
    std::optional<Part> young;
    std::optional<Part> old;
    bool promotion_failed = false;
    bool is_initial_mark = false;
    bool is_remark = false;
    std::optional<LoggedCollection> inner;
  };

  void read_line(std::string_view line) override {
    ++line_number_;
    if (line.starts_with("CommandLine flags:") || is_row_of_histogram(line)) return;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (line[at] == '[' && !line.substr(at + 1).starts_with("0x")) {  // That is a range, ended by ")".
        stamp_ = stamp_ending(line.substr(0, at)).value_or(stamp_);
        open_.push_back({.stamp = stamp_});
      } else if (line[at] == ']' && !open_.empty()) {
        const Bracket bracket = std::move(open_.back());
        open_.pop_back();
        close(bracket);
      } else if (!open_.empty()) {
        open_.back().text += line[at];
      }
    }
  }

  void close(const Bracket& bracket) {
    const std::string_view text = bracket.text;
    const std::optional<double> seconds = trailing_number(text, " secs");
    if (text.starts_with("CMS-concurrent-") || text.starts_with("GC concurrent-")) {
      if (seconds) read_phase(after(text, "concurrent-"), bracket.stamp, *seconds);
    } else if (seconds && is_pause(text)) {
      read_pause(bracket, *seconds);
    } else if (text.starts_with("Eden: ")) {
      read_g1_sizes(text);
    } else if (!open_.empty()) {
      read_part(text, {occupancy_in(text), seconds.value_or(0)}, open_.back());
    }
  }

  void read_phase(std::string_view text, double end_seconds, double seconds) {
    std::string_view name = text.substr(0, text.find_first_of(":,"));
    if (name.ends_with("-end")) name.remove_suffix(4);
    add_phase(name, end_seconds, seconds);
    if (name == "sweep") complete_cycle();
  }

  static void read_part(std::string_view text, const Part& part, Bracket& pause) {
    if (!part.occupancy) return;
    const auto is = [&](std::initializer_list<const char*> names) {
      return std::ranges::any_of(names, [&](const char* name) { return text.starts_with(name); });
    };
    if (is({"DefNew", "ParNew", "ASParNew", "PSYoungGen"})) pause.young = part;
    if (is({"Tenured", "CMS", "ASCMS", "ParOldGen", "PSOldGen", "1 CMS-"})) pause.old = part;
    pause.promotion_failed = pause.promotion_failed || has(text, "promotion failed");
    pause.is_initial_mark = pause.is_initial_mark || is({"1 CMS-initial-mark"});
    pause.is_remark = pause.is_remark || is({"1 CMS-remark"});
  }

  /// Under PrintGCDetails they follow the pause.
  void read_g1_sizes(std::string_view text) {
    const std::optional<Occupancy> eden = occupancy_in(text);
    const std::optional<Occupancy> survivors = occupancy_in(after(text, "Survivors:"));
    if (log_.pauses.empty() || !eden || !survivors) return;
    LoggedCollection& collection = log_.pauses.back().back();
    collection.heap = occupancy_in(after(text, "Heap:"));
    collection.young = {eden->before + survivors->before, eden->after + survivors->after,
                        eden->capacity + survivors->after};
  }

  static LoggedCollection classify(const Bracket& bracket) {
    const std::string_view text = bracket.text;
    if (bracket.is_initial_mark)
      return {.kind = hotspot::kInitialMark, .cause = hotspot::kCmsInitialMark, .starts_cycle = true};
    if (bracket.is_remark) return {hotspot::kRemark, hotspot::kCmsFinalRemark};
    if (text.starts_with("GC remark")) return {hotspot::kRemark, hotspot::kConcurrentCycle};
    if (text.starts_with("GC cleanup")) return {hotspot::kCleanup, hotspot::kConcurrentCycle};
    const std::vector<std::string_view> groups = parenthesised(text);
    return {.kind = text.starts_with("Full") ? CollectionKind::kFull
                    : has(text, "(mixed)")   ? hotspot::kMixed
                                             : CollectionKind::kYoung,
            .cause = groups.empty() ? Cause::kAllocationFailure : Cause{lasting(groups.front())},
            .promotion_failed = bracket.promotion_failed || has(text, "--") || has(text, "(to-space"),
            .starts_cycle = has(text, "(initial-mark)")};
  }

  void read_pause(const Bracket& bracket, double seconds) {
    LoggedCollection collection = classify(bracket);
    collection.start_seconds = bracket.stamp;
    collection.seconds = seconds;
    collection.heap = occupancy_in(bracket.text);
    if (bracket.young) collection.young = bracket.young->occupancy;
    if (bracket.old) collection.old = bracket.old->occupancy;

    if (!open_.empty()) {
      // Only CMSScavengeBeforeRemark puts one pause inside another.
      if (open_.size() > 1 || open_.back().inner || collection.cause != hotspot::kCmsFinalRemark)
        throw ConfigError{
            fmt::format("line {} of the JVM's log: a pause inside another event", line_number_)};
      open_.back().inner = collection;
    } else if (bracket.inner) {
      add_pause(nest(collection, *bracket.inner, /*young_has_run=*/true));
    } else if (collection.kind.is_young && bracket.old) {
      add_escalated(collection, *bracket.old);
    } else {
      add_pause({collection});
    }
    if (collection.kind == hotspot::kCleanup) complete_cycle();
  }

  /// A young collection that went on to the old generation.
  void add_escalated(LoggedCollection young, const Part& old) {
    const LoggedCollection full{.kind = CollectionKind::kFull,
                                .cause = young.cause,
                                .seconds = old.seconds,
                                .heap = young.heap,
                                .old = old.occupancy};
    const bool has_run = young.promotion_failed || (young.young && young.young->after < young.young->before);
    young.heap = young.old = young.young = std::nullopt;
    add_pause(nest(young, full, has_run));
  }

  std::vector<Bracket> open_;
  double stamp_ = 0;  ///< The latest.
  std::size_t line_number_ = 0;
};

}  // namespace

GcLog read_jdk8_log(std::istream& text, LogPart part) { return Jdk8Reader{}.read(text, part); }

}  // namespace gclab::bench::jvm
