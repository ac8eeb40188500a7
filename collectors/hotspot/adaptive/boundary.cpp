#include <gclab/collectors/hotspot/adaptive/boundary.hpp>

namespace gclab {

void Boundary::give_to_old(Bytes wanted, const char* reason, SizingReport& report) {
  const Address line = old_.reserved().start + align_up(std::min(wanted, old_limit()), grain_);
  if (line <= old_.reserved().end || !young_.eden().empty() || !move_young_to(line)) return;
  move_old_to(line, reason, report);
  old_.expand(line - old_.space().end());
}

void Boundary::give_to_young(Bytes kept, const char* reason, SizingReport& report) {
  const Address line =
      old_.reserved().start + align_up(std::max({kept, old_.space().used(), grain_}), grain_);
  if (line >= old_.reserved().end || !young_.eden().empty() || !young_.to().empty()) return;
  if (line < old_.space().end()) old_.shrink(old_.space().end() - line);
  if (move_young_to(line)) move_old_to(line, reason, report);
}

bool Boundary::absorb_eden(SizingReport& report) {
  const Span objects = young_.eden().space().used_span();
  const Address line = align_up(objects.end, grain_);
  if (objects.empty() || old_.space().end() != objects.start || line > young_.highest_bottom() ||
      !move_young_to(line)) {
    return false;
  }
  move_old_to(line, "eden_absorbed", report);
  old_.absorb(objects);
  return true;
}

bool Boundary::move_young_to(Address bottom) {
  const Bytes size = std::min(young_.committed(), young_.reserved().end - bottom);
  const Bytes survivor = whole_bytes(real(young_.to().capacity()) * real(size) / real(young_.committed()));
  return young_.reshape(bottom, size, std::max(align_down(std::min(survivor, size / 3), grain_), grain_));
}

void Boundary::move_old_to(Address end, const char* reason, SizingReport& report) {
  const Bytes before = old_.reserved().size();
  old_.reserve_up_to(end);
  report.decisions.push_back({"boundary", before.count, old_.reserved().size().count, reason});
}

}  // namespace gclab
