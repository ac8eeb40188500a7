// Reads the log of JDK 9 and later. An event is one line, written as it ends, with its length:
//
//   [7116894315331ns][gc] GC(4) Pause Young (Allocation Failure) 14M->9M(19M) 3.537ms
//
// Lines with the same GC number come before it with details, or after it with what its cycle freed.
#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include <gclab/bench/jvm/logs/log_reader.hpp>
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>

namespace gclab::bench::jvm {
namespace {

/// Lengths are rounded to a microsecond.
constexpr double kRounding = 2e-6;

/// The words before any parenthesis or number, in lower case.
std::string joined_words(std::string_view text, char separator) {
  text = text.substr(0, text.find_first_of("(0123456789"));
  std::string name{text.substr(0, text.find_last_not_of(' ') + 1)};
  for (char& letter : name)
    letter = letter == ' ' ? separator : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

/// G1 names the type of a young pause before its cause.
std::optional<Cause> cause_in(std::string_view text) {
  constexpr std::array<std::string_view, 4> kTypes{"Normal", "Concurrent Start", "Prepare Mixed", "Mixed"};
  for (const std::string_view group : parenthesised(text)) {
    if (std::ranges::count(kTypes, group) == 0 && !leading_number(group)) return Cause{lasting(group)};
  }
  return std::nullopt;
}

class UnifiedReader final : public LogReader {
 public:
  explicit UnifiedReader(Bytes region_size) : region_size_{region_size} {}

 private:
  /// What is known of one GC number.
  struct Details {
    std::optional<Cause> cause;
    std::optional<Occupancy> young;
    std::optional<Occupancy> old;
    bool promotion_failed = false;
    bool has_aged = false;             ///< Its young collection has run to the end.
    std::optional<double> last_pause;  ///< Its start.
  };

  void read_line(std::string_view line) override {
    const std::string_view decorations = line.substr(0, line.find("] ") + 1);
    const std::size_t stamp_end = decorations.find("ns]");
    if (stamp_end == line.npos) return;
    now_ = trailing_number(decorations.substr(0, stamp_end), "").value_or(0) / 1e9;
    std::string_view text = after(line, "] ");
    if (text.starts_with("GC(")) {
      const double number = leading_number(text.substr(3)).value_or(0);
      const auto [entry, is_new] = details_.try_emplace(static_cast<std::uint64_t>(number));
      if (is_new) entry->second.cause = std::exchange(trigger_, std::nullopt);
      text = after(text, ") ");
      if (!read_wait(text)) read_numbered(text, has(decorations, "gc,marking"), entry->second);
    } else {
      read_wait(text);
    }
  }

  /// The lines about waiting mutators, and about why Shenandoah starts its next cycle.
  bool read_wait(std::string_view text) {
    const std::optional<double> milliseconds = trailing_number(text, "ms");
    if (milliseconds && (text.starts_with("Allocation Stall (") || text.starts_with("Relocation Stall ("))) {
      const double seconds = *milliseconds / 1000;
      log_.stalls.push_back({text.starts_with('A') ? "allocation" : "relocation", now_ - seconds, seconds});
    } else if (text.ends_with("): <total>")) {
      log_.pacing_seconds += leading_number(text).value_or(0) / 1000;
    } else if (text.starts_with("Failed to allocate")) {
      failed_at_ = failed_at_.value_or(now_);
    } else if (text.starts_with("Trigger")) {
      trigger_ = has(text, Cause::kExplicit.name)            ? Cause::kExplicit
                 : has(text, Cause::kAllocationFailure.name) ? Cause::kAllocationFailure
                                                             : Cause{"Concurrent GC"};
    } else {
      return false;
    }
    return true;
  }

  void read_numbered(std::string_view text, bool is_g1_marking, Details& details) {
    std::string generation;
    if (text.size() > 3 && text.substr(1, 2) == ": ") {
      generation = text.front() == 'O' ? "old-" : "young-";
      text.remove_prefix(3);
    }
    const std::optional<double> milliseconds = trailing_number(text, "ms");
    if (milliseconds && text.starts_with("Pause ")) {
      read_pause(after(text, " "), *milliseconds / 1000, details);
    } else if (milliseconds && text.starts_with("Concurrent ")) {
      read_phase(generation + joined_words(after(text, " "), '-'), *milliseconds / 1000, is_g1_marking);
      note_freeing(text, details);
    } else if (has(text, " Collection (")) {  // A cycle of ZGC starts or ends.
      details.cause = cause_in(text);
      if (text.starts_with("Garbage")) note_freeing(text, details);
      if (has(text, "->")) ++log_.completed_cycles;
    } else if (generation == "young-") {  // An old cycle's sizes span several young ones.
      note_freeing(text, details);
    } else if (text == "To-space exhausted" || text == "Promotion failed") {
      details.promotion_failed = true;
    } else if (text.starts_with("Desired survivor size")) {
      details.has_aged = true;
    } else {
      read_space(text, details);
    }
  }

  void read_space(std::string_view text, Details& details) const {
    const std::string_view name = text.substr(0, text.find(':'));
    if (name == "DefNew" || name == "ParNew" || name == "PSYoungGen") details.young = occupancy_in(text);
    if (name == "Tenured" || name == "CMS" || name.ends_with("OldGen")) details.old = occupancy_in(text);
    if (name != "Eden regions" && name != "Survivor regions") return;
    const auto regions = [&](std::string_view marker) {
      return region_size_ * static_cast<std::size_t>(leading_number(after(text, marker)).value_or(0));
    };
    const Occupancy sum = details.young.value_or(Occupancy{});
    details.young = {sum.before + regions(":"), sum.after + regions("->"),
                     sum.capacity + regions(name == "Eden regions" ? "(" : "->")};
  }

  void read_phase(const std::string& name, double seconds, bool is_g1_marking) {
    if (name == "undo-cycle") abandon_cycle();
    // These of G1's span its other phases, and its pauses.
    if (name.ends_with("cycle") || (is_g1_marking && name == "mark")) return;
    add_phase(name == "mark-from-roots"     ? "mark"
              : name == "scan-root-regions" ? "root-region-scan"
                                            : name,
              now_, seconds);
    if (name == "sweep" || name == "final-roots") complete_cycle();
  }

  void note_freeing(std::string_view text, const Details& details) {
    if (!has(text, "->") || !details.last_pause) return;
    for (auto pause = log_.pauses.rbegin(); pause != log_.pauses.rend(); ++pause) {
      LoggedCollection& collection = pause->front();
      if (collection.start_seconds > *details.last_pause) continue;
      if (collection.start_seconds == *details.last_pause && !collection.heap)
        collection.heap = occupancy_in(text);
      return;
    }
  }

  LoggedCollection classify(std::string_view text, const Details& details) const {
    const std::string name = joined_words(text, '_');
    const bool is_g1 = region_size_ != Bytes{};
    const Cause own = cause_in(text).value_or(details.cause.value_or(Cause::kAllocationFailure));
    if (name == "full") return {CollectionKind::kFull, own};
    if (name == "degenerated_gc") return {CollectionKind::kFull, Cause{"Degenerated GC"}};
    if (name == "mixed" || has(text, "(Mixed)")) return {hotspot::kMixed, own};
    if (name == "young" || (name == "initial_mark" && is_g1)) {
      return {.kind = CollectionKind::kYoung,
              .cause = own,
              .starts_cycle = name != "young" || has(text, "(Concurrent Start)")};
    }
    if (name == "initial_mark")
      return {.kind = hotspot::kInitialMark, .cause = hotspot::kCmsInitialMark, .starts_cycle = true};
    if (name == "remark")
      return {hotspot::kRemark, is_g1 ? hotspot::kConcurrentCycle : hotspot::kCmsFinalRemark};
    if (name == "cleanup") return {hotspot::kCleanup, hotspot::kConcurrentCycle};
    return {.kind = {lasting(name)},
            .cause = details.cause.value_or(Cause{"Concurrent GC"}),
            .starts_cycle = name == "init_mark"};
  }

  void read_pause(std::string_view text, double seconds, Details& details) {
    LoggedCollection collection = classify(text, details);
    collection.start_seconds = now_ - seconds;
    collection.seconds = seconds;
    collection.heap = occupancy_in(text);
    collection.young = std::exchange(details.young, std::nullopt);
    collection.old = std::exchange(details.old, std::nullopt);
    collection.promotion_failed =
        std::exchange(details.promotion_failed, false) || has(text, "(Evacuation Failure");
    details.last_pause = collection.start_seconds;

    if (!log_.pauses.empty() && collection.start_seconds < last_end_ - kRounding) {
      add_around_last(collection);
    } else {
      // Serial of JDK 17 and 21 gives no sizes for a young collection that a full one follows, and logs it
      // even if it left all the work to that one.
      const bool has_run = collection.young || collection.promotion_failed || details.has_aged;
      if (collection.kind.is_young && !has_run && region_size_ == Bytes{})
        collection.kind = {"skipped_young"};
      add_pause({collection});
    }
    last_end_ = now_;

    const std::string_view kind = collection.kind.name;
    if (kind == "cleanup" || kind == "final_update_refs" || kind == "final_roots") complete_cycle();
    if (failed_at_ && collection.kind == CollectionKind::kFull) {
      // Another thread stamped that line, so the two may be out of order.
      log_.stalls.push_back({"allocation", *failed_at_, std::max(0.0, now_ - *failed_at_)});
      failed_at_.reset();
    }
  }

  /// Up to JDK 13, a young collection that ends as a full one has the sizes of both together.
  void add_around_last(LoggedCollection outer) {
    LoggedCollection inner = log_.pauses.back().back();
    log_.pauses.pop_back();
    if (outer.kind.is_young) {
      inner.young = std::exchange(outer.young, std::nullopt);
      inner.old = std::exchange(outer.old, std::nullopt);
      outer.heap.reset();
    }
    add_pause(nest(outer, inner, outer.promotion_failed));
  }

  Bytes region_size_;
  double now_ = 0;
  double last_end_ = 0;  ///< Of a pause.
  std::map<std::uint64_t, Details> details_;
  std::optional<Cause> trigger_;
  std::optional<double> failed_at_;  ///< Since then a mutator waits for Shenandoah to stop the world.
};

}  // namespace

GcLog read_unified_log(std::istream& text, LogPart part, Bytes region_size) {
  return UnifiedReader{region_size}.read(text, part);
}

}  // namespace gclab::bench::jvm
