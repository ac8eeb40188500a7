// Faults pages in ahead of their use. Which thread does so does not affect a range that has a NUMA policy.
#pragma once

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

/// Shares out `pages` in multiples of `page`, among at most `threads` threads, the caller included.
/// False if the system could not supply them all.
bool pre_touch(Span pages, Bytes page, unsigned threads);

}  // namespace gclab::detail
