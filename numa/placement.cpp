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
  if (!part.empty() && is_possible(pages_of(part), node)) check(detail::prefer_node(pages_of(part), node));
}

void Placement::interleave(Span part) {
  if (!part.empty() && is_possible(pages_of(part), kEverywhere))
    check(detail::interleave(pages_of(part), topology().home_nodes()));
}

bool Placement::is_simulated() { return heap_.clock.is_simulated() && !topology().is_this_machine(); }

std::optional<unsigned> Placement::node_of(Address page, std::optional<unsigned> toucher) {
  if (!is_simulated()) return detail::node_of_page(page);
  const std::scoped_lock lock{wishing_};
  const unsigned wish = std::prev(wishes_.upper_bound(page))->second;
  if (wish < kEverywhere) return wish;
  const std::vector<unsigned> nodes = topology().home_nodes();
  if (wish == kEverywhere) return nodes[page.bits / heap_.memory.page_size().count % nodes.size()];
  const unsigned node = toucher.value_or(nodes.front());
  note_wish(Span::of(page, detail::base_page_size()), node);
  return node;
}

void Placement::note_wish(Span pages, unsigned node) {
  const auto after = wishes_.upper_bound(pages.end);
  const unsigned beyond = std::prev(after)->second;
  wishes_.erase(wishes_.lower_bound(pages.start), after);
  wishes_.insert({{pages.start, node}, {pages.end, beyond}});
}

bool Placement::is_possible(Span pages, unsigned node) {
  if (topology().is_this_machine()) return true;
  const std::scoped_lock lock{wishing_};
  note_wish(pages, node);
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
