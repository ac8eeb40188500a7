// Puts one heap's memory on NUMA nodes. Under UseNUMA or UseNUMAInterleaving all of it is interleaved,
// whatever the collector; one that knows better binds parts of it.
//
// A refusal earns one warning and costs only the placement.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <system_error>

#include <gclab/core/base/api.hpp>
#include <gclab/core/flags/flag.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {

struct HeapContext;

namespace detail {
/// Gives the heap its Placement.
void set_up_placement(HeapContext& heap);
}  // namespace detail

struct NumaFlags : FlagGroup {
  NumaFlags() : FlagGroup{"NUMA"} {}

  Flag<bool> use_numa{this, "UseNUMA", false,
                      "Give each node a chunk of eden for its threads, and interleave the rest of the heap"};
  Flag<bool> use_interleaving{this, "UseNUMAInterleaving", false,
                              "Interleave the heap over the nodes; without UseNUMA, eden too"};
  Flag<bool> adaptive_chunks{this, "UseAdaptiveNUMAChunkSizing", true,
                             "Size eden's chunks by how much each node allocates"};
  Flag<unsigned> chunk_resize_weight{this, "NUMAChunkResizeWeight", 20, between(0, 100),
                                     "Percentage that the latest cycle has in a node's share of eden"};
  Flag<bool> stats{this, "NUMAStats", false,
                   "Count the objects that workers copy from and to other nodes; it slows young pauses"};
};

/// For whoever builds the collector, and then for pauses.
class GCLAB_API Placement {
 public:
  /// Loaded on first use.
  const Topology& topology();

  // These affect the pages that are touched from now on. Both take the whole pages that the part touches.

  void bind(Span part, unsigned node);
  void interleave(Span part);

  /// Simulated workers run on a machine that hwloc describes.
  bool is_simulated();
  /// Where a page that has been touched lies, or where it would lie in a simulation. There, one that was
  /// never placed stays on the node of the first `toucher`; none stands for a mutator, which is on the first
  /// node.
  std::optional<unsigned> node_of(Address page, std::optional<unsigned> toucher);

 private:
  friend void detail::set_up_placement(HeapContext& heap);

  static constexpr unsigned kNowhere = ~0U;
  static constexpr unsigned kEverywhere = kNowhere - 1;

  explicit Placement(HeapContext& heap);

  /// If not, it only notes the wish.
  bool is_possible(Span pages, unsigned node);
  void note_wish(Span pages, unsigned node);
  Span pages_of(Span part) const;
  void check(std::error_code refusal);

  HeapContext& heap_;
  std::optional<Topology> topology_;
  std::mutex wishing_;
  std::map<Address, unsigned> wishes_{{{}, kNowhere}};  ///< Each holds up to the next address.
};

}  // namespace gclab
