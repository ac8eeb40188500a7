// The unified log of a heap of generations.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/unified_layout.hpp>

namespace gclab::detail {
namespace {

std::string change(std::string_view name, Occupancy before, Occupancy after) {
  return fmt::format("{}: {}K({}K)->{}K({}K)", name, before.used / 1_KiB, before.capacity / 1_KiB,
                     after.used / 1_KiB, after.capacity / 1_KiB);
}

class UnifiedGenerations final : public UnifiedLayout {
 public:
  UnifiedGenerations(UnifiedLines& lines, const LogStyle& style) : lines_{lines}, style_{style} {}

  void add_details(const CollectionEvent& collection, LogRecord record, double end) override {
    if (collection.promotion_failed) lines_.add_numbered(TagSet::kPromotion, end, "Promotion failed");
    if (&collection == &record.back() && !is_of_cycle(collection))
      add_generations(record.front().before, settled(collection), end);
  }

  void add_phase(const ConcurrentPhase& phase, bool has_ended) override {
    lines_.return_to_cycle();
    const std::string title = "Concurrent " + title_case(phase.name);
    if (!has_ended) return lines_.add_numbered(TagSet::kGc, phase.start_seconds, title);
    const double end = phase.start_seconds + phase.seconds;
    lines_.add_numbered(TagSet::kGc, end, fmt::format("{} {:.3f}ms", title, phase.seconds * 1000));
    lines_.add_cpu(end, phase.user_seconds, phase.system_seconds, phase.seconds);
  }

 private:
  void add_generations(const HeapUsage& before, const HeapUsage& after, double seconds) {
    const auto space = [&](std::string_view name, SpaceRole role) {
      return change(name, spaces_of(before, role), spaces_of(after, role));
    };
    if (young_of(after).capacity != 0_B) {
      lines_.add_numbered(
          TagSet::kHeap, seconds,
          fmt::format("{} {} {}", change(style_.young.record, young_of(before), young_of(after)),
                      space("Eden", SpaceRole::kEden), space("From", SpaceRole::kFrom)));
    }
    if (old_of(after).capacity != 0_B) {
      lines_.add_numbered(TagSet::kHeap, seconds, change(style_.old.record, old_of(before), old_of(after)));
    }
  }

  UnifiedLines& lines_;
  const LogStyle& style_;
};

}  // namespace

std::unique_ptr<UnifiedLayout> unified_generations(UnifiedLines& lines, const LogStyle& style) {
  return std::make_unique<UnifiedGenerations>(lines, style);
}

}  // namespace gclab::detail
