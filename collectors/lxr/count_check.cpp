#include "count_check.hpp"

#include <map>
#include <sstream>

namespace gclab::lxr {
namespace {

struct Tally {
  long count = 0;  ///< Once the increments are made.
  long decrements = 0;
  long references = 0;
};

std::string describe(Address object, const Tally& tally, const char* fault) {
  std::ostringstream text;
  text << "the object at " << object.as<void>() << ' ' << fault << ": it has " << tally.references
       << " references, a count of " << tally.count << " and " << tally.decrements << " decrements to come";
  return text.str();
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
  std::map<Address, Tally> tallies;
  for (const Span part : parts.heap.committed())
    parts.counts.for_each(part,
                          [&](Ref object) { tallies[object.address()].count = parts.counts.of(object); });
  parts.increments.for_each([&](Ref object) { ++tallies[object.address()].count; });
  if (only_marked)
    std::erase_if(tallies,
                  [&](const auto& entry) { return !parts.heap.marks().is_marked(Ref::at(entry.first)); });

  std::vector<Ref> targets = parts.counted_roots;
  const ReferenceFormat& format = parts.context.memory.format();
  for (const auto& [address, tally] : tallies) {
    const Ref object = Ref::at(address);
    if (const char* fault = fault_in_layout(parts, object)) return describe(address, tally, fault);
    for (std::size_t index = 0; index < header_of(object).references(format.slot_size()); ++index) {
      if (const Ref target = format.read(object, index)) targets.push_back(target);
    }
  }
  for (const Ref target : targets) ++tallies[target.address()].references;
  const auto note_decrement = [&](Ref object) {
    if (!only_marked || parts.heap.marks().is_marked(object)) ++tallies[object.address()].decrements;
  };
  parts.decrements.for_each(note_decrement);
  parts.postponed.for_each(note_decrement);

  for (const auto& [address, tally] : tallies) {
    const long excess = tally.count - tally.decrements - tally.references;
    if (tally.count >= Counts::kStuck) continue;
    if (excess < 0) return describe(address, tally, "is counted too low");
    if (excess > 0 && !allows_excess) return describe(address, tally, "is counted too high");
  }
  return {};
}

}  // namespace gclab::lxr
