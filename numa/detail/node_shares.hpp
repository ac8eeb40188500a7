// The arithmetic of NUMA eden: each node's share, and the chunk that it comes to.
#pragma once

#include <span>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/decaying_average.hpp>
#include <gclab/core/os/page_kind.hpp>

namespace gclab::detail {

/// Equal at first, and then a decaying mean of each node's part in the allocation.
class GCLAB_API NodeShares {
 public:
  NodeShares(std::size_t nodes, unsigned weight_percent) : shares_(nodes, DecayingAverage{weight_percent}) {
    for (DecayingAverage& share : shares_) share.add(1 / static_cast<double>(nodes));
  }

  /// What each node has allocated since the last sample. All zero says nothing.
  void sample(std::span<const Bytes> allocated);

  /// One chunk for each node, end to end. They meet between pages, except that transparent ones are split
  /// if eden has too few. An idle node keeps a little, for a thread that moves there, unless there are fewer
  /// pages than nodes.
  std::vector<Span> divide(Span eden, PageKind kind, Bytes page) const;

 private:
  std::vector<DecayingAverage> shares_;
};

}  // namespace gclab::detail
