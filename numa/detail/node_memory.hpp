// The kernel's memory-policy calls. Containers often deny them, so each may fail. Ranges are whole pages.
#pragma once

#include <optional>
#include <system_error>
#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

// Neither of these moves a page that has been touched.

/// A preference, so that a full node spills over. A strict binding would kill the process instead, or raise
/// SIGBUS on a hugetlb page.
std::error_code prefer_node(Span pages, unsigned node);
std::error_code interleave(Span pages, const std::vector<unsigned>& nodes);

/// The node that the policy at that address prefers, if it is such a policy.
std::optional<unsigned> preferred_node(Address at);
/// Null if the page has not been touched.
GCLAB_API std::optional<unsigned> node_of_page(Address at);

}  // namespace gclab::detail
