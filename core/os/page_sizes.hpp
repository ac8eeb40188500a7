// What the kernel says about pages: the sizes that it offers, and those that really back a range.
#pragma once

#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

GCLAB_API Bytes base_page_size();
/// The largest that a range can have by asking. Zero if all are switched off, for the system or for this
/// process, in which case asking still succeeds.
Bytes transparent_huge_page_size();
/// The sizes that have a hugetlb pool, however empty; the default first.
std::vector<Bytes> pool_page_sizes();

struct Backing {
  Bytes page_size;  ///< Of the pages that hold most of what is resident.
  Bytes in_large_pages;
  Bytes anonymous_elsewhere;  ///< Resident, in the rest of the process.
};

/// From /proc/self/smaps, for the mappings that overlap the range.
Backing backing_of(Span range);

}  // namespace gclab::detail
