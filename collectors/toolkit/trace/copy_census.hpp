// For NUMAStats: asks the kernel on which node each of one worker's copies began and ended.
#pragma once

#include <optional>
#include <unordered_map>

#include <gclab/core/os/page_sizes.hpp>
#include <gclab/numa/detail/node_memory.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class CopyCensus {
 public:
  /// Both headers have been written, so their pages exist.
  void count(Worker& worker, Ref original, Ref copy) {
    const std::optional<unsigned> here = worker.node();
    const std::optional<unsigned> from = node_of(original);
    const std::optional<unsigned> to = node_of(copy);
    if (!here || !from || !to) return;
    CopyLocality& locality = worker.figures().locality;
    ++locality.located;
    locality.from_remote += static_cast<std::uint64_t>(from != here);
    locality.to_remote += static_cast<std::uint64_t>(to != here);
  }

 private:
  std::optional<unsigned> node_of(Ref object) {
    const Address page = align_down(object.address(), page_size_);
    const auto [entry, is_new] = nodes_by_page_.try_emplace(page.bits);
    if (is_new) entry->second = node_of_page(page);
    return entry->second;
  }

  Bytes page_size_ = base_page_size();
  std::unordered_map<std::uintptr_t, std::optional<unsigned>> nodes_by_page_;
};

}  // namespace gclab::detail
