// Finds the objects that words point into, by a map whose runs of marks are objects and filler, end to end.
// So a whole buffer is marked at once, and neither allocation nor copying pays for each object.
#pragma once

#include <gclab/collectors/toolkit/tables/line_table.hpp>
#include <gclab/collectors/toolkit/tables/live_map.hpp>

namespace gclab {

/// As Collector::find_objects(), for words in committed blocks. It leaves alone what it does not find, and
/// walks no object twice.
inline void find_in_runs(const LiveMap& runs, std::span<const Address> words, std::span<Ref> objects) {
  Address at;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Address word = words[index];
    if (!runs.is_marked(Ref::at(word))) continue;
    at = runs.start_of_run(word, std::max(at, align_down(word, kBlockSize)));
    Header header = header_of(Ref::at(at));
    while (at + header.size() <= word) header = header_of(Ref::at(at += header.size()));
    if (header.kind() != Kind::kFiller) objects[index] = Ref::at(at);
  }
}

}  // namespace gclab
