#include "count_check.hpp"

#include <sstream>

namespace gclab::lxr {
namespace {

struct Tally {
  Ref object;
  int count = 0;  ///< Once the increments are made.
  int decrements = 0;
  int references = 0;

  Address address() const { return object.address(); }
  std::string describe(const char* fault) const {
    std::ostringstream text;
    text << "the object at " << address().as<void>() << ' ' << fault << ": it has " << references
         << " references, a count of " << count << " and " << decrements << " decrements to come";
    return text.str();
  }
};

/// One for each object that has a count or is about to, ascending.
std::vector<Tally> list_counted(const Parts& parts) {
  std::vector<Tally> parts_of_counts;
  for (const Span part : parts.heap.committed()) {
    parts.counts.for_each(part, [&](Ref object) {
      parts_of_counts.push_back({object, static_cast<int>(parts.counts.of(object))});
    });
  }
  const auto in_the_table = std::ssize(parts_of_counts);
  parts.increments.for_each([&](Ref object) { parts_of_counts.push_back({object, 1}); });
  const auto increments = parts_of_counts.begin() + in_the_table;
  std::ranges::sort(increments, parts_of_counts.end(), {}, &Tally::address);
  std::ranges::inplace_merge(parts_of_counts, increments, {}, &Tally::address);

  std::vector<Tally> tallies;
  for (const Tally& part : parts_of_counts) {
    if (tallies.empty() || tallies.back().object != part.object) tallies.push_back({part.object});
    tallies.back().count += part.count;
  }
  return tallies;
}

const char* fault_in_layout(const Parts& parts, Ref object) {
  const Header header = header_of(object);
  const Bytes size = parts.heap.is_large(object) ? kWord : header.size();
  for (Address at = align_down(object.address(), kLineSize); at < object.address() + size; at += kLineSize) {
    if (parts.heap.lines().at(at) == Line::kYoung) return "overlaps a hole";
  }
  const ReferenceFormat& format = parts.context.memory.format();
  for (std::size_t index = 0; index < header.references(format.slot_size()); ++index) {
    if (parts.nursery.log().contains(format.slot_of(object, index))) return "has a slot that is still logged";
  }
  return nullptr;
}

}  // namespace

std::string CountCheck::run(const Parts& parts) const {
  const auto is_dropped = [&](Ref object) { return only_marked && !parts.heap.marks().is_marked(object); };
  std::vector<Tally> tallies = list_counted(parts);
  std::erase_if(tallies, [&](const Tally& tally) { return is_dropped(tally.object); });
  Tally uncounted;
  const auto tally_of = [&](Ref object) -> Tally& {
    const auto found = std::ranges::lower_bound(tallies, object.address(), {}, &Tally::address);
    return found != tallies.end() && found->object == object ? *found : uncounted = {object};
  };

  for (const Ref root : parts.counted_roots) ++tally_of(root).references;
  const ReferenceFormat& format = parts.context.memory.format();
  for (const Tally& holder : tallies) {
    if (const char* fault = fault_in_layout(parts, holder.object)) return holder.describe(fault);
    for (std::size_t index = 0; index < header_of(holder.object).references(format.slot_size()); ++index) {
      if (const Ref target = format.read(holder.object, index)) ++tally_of(target).references;
    }
  }
  const auto note_decrement = [&](Ref object) {
    if (!is_dropped(object)) ++tally_of(object).decrements;
  };
  parts.decrements.for_each(note_decrement);
  parts.postponed.for_each(note_decrement);

  if (uncounted.object) return uncounted.describe("is counted too low");
  for (const Tally& tally : tallies) {
    const int excess = tally.count - tally.decrements - tally.references;
    if (tally.count >= static_cast<int>(Counts::kStuck)) continue;
    if (excess < 0) return tally.describe("is counted too low");
    if (excess > 0 && !allows_excess) return tally.describe("is counted too high");
  }
  return {};
}

}  // namespace gclab::lxr
