#include <gclab/core/os/page_sizes.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/numa/detail/node_memory.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {

void detail::set_up_placement(HeapContext& heap) { heap.placement.reset(new Placement{heap}); }

Placement::Placement(HeapContext& heap) : heap_{heap} {
  const NumaFlags& flags = heap.flags.get<NumaFlags>();
  if (*flags.use_numa || *flags.use_interleaving)
    heap.memory.place_with([this](Span pages) { interleave(pages); });
}

const Topology& Placement::topology() {
  if (!topology_) topology_ = Topology::load();
  return *topology_;
}

void Placement::bind(Span part, unsigned node) {
  if (is_possible() && !part.empty()) check(detail::prefer_node(pages_of(part), node));
}

void Placement::interleave(Span part) {
  if (is_possible() && !part.empty()) check(detail::interleave(pages_of(part), topology().home_nodes()));
}

bool Placement::is_possible() {
  if (topology().is_this_machine()) return true;
  heap_.warnings.add("memory is not placed on NUMA nodes: hwloc describes another machine",
                     warning_code::kOtherMachine);
  return false;
}

/// The kernel splits no hugetlb page. Side tables have none.
Span Placement::pages_of(Span part) const {
  const HeapMemory& memory = heap_.memory;
  const bool pooled = memory.page_kind() == PageKind::kHugetlb && memory.whole().contains(part.start);
  return enclosing(part, pooled ? memory.page_size() : detail::base_page_size());
}

void Placement::check(std::error_code refusal) {
  if (refusal)
    heap_.warnings.add("memory is not placed on NUMA nodes: mbind failed: " + refusal.message(),
                       warning_code::kNotPlaced);
}

}  // namespace gclab
