// For NUMAStats: asks on which node each of one worker's copies began and ended.
#pragma once

#include <optional>
#include <unordered_map>

#include <gclab/core/os/page_sizes.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class CopyCensus {
 public:
  explicit CopyCensus(Placement& placement) : placement_{placement} {}

  /// Both headers have been written, so their pages exist.
  void count(Worker& worker, Ref original, Ref copy) {
    const std::optional<unsigned> here = worker.node();
    const std::optional<unsigned> from = node_of(original, std::nullopt);
    const std::optional<unsigned> to = node_of(copy, here);
    if (!here || !from || !to) return;
    CopyLocality& locality = worker.figures().locality;
    ++locality.located;
    locality.from_remote += static_cast<std::uint64_t>(from != here);
    locality.to_remote += static_cast<std::uint64_t>(to != here);
  }

 private:
  std::optional<unsigned> node_of(Ref object, std::optional<unsigned> toucher) {
    const Address page = align_down(object.address(), page_size_);
    const auto [entry, is_new] = nodes_by_page_.try_emplace(page.bits);
    if (is_new) entry->second = placement_.node_of(page, toucher);
    return entry->second;
  }

  Placement& placement_;
  Bytes page_size_ = base_page_size();
  std::unordered_map<std::uintptr_t, std::optional<unsigned>> nodes_by_page_;
};

}  // namespace gclab::detail
