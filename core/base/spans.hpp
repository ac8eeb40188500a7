// Sets of addresses, as lists of spans.
#pragma once

#include <algorithm>
#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

/// What `parts` cover and `others` do not. No two of `others` overlap.
inline std::vector<Span> without(const std::vector<Span>& parts, std::vector<Span> others) {
  std::erase_if(others, [](Span other) { return other.empty(); });
  std::ranges::sort(others, {}, &Span::start);
  std::vector<Span> rest;
  for (Span part : parts) {
    for (auto other = std::ranges::upper_bound(others, part.start, {}, &Span::end);
         other != others.end() && other->start < part.end; ++other) {
      if (other->start > part.start) rest.push_back({part.start, other->start});
      part.start = std::min(other->end, part.end);
    }
    if (!part.empty()) rest.push_back(part);
  }
  return rest;
}

}  // namespace gclab::detail
