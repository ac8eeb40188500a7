// System calls, not hwloc's: these need no topology, and leave no doubt about which policy was set.
#include <array>
#include <bit>
#include <cerrno>

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/numa/detail/node_memory.hpp>

namespace gclab::detail {
namespace {

constexpr unsigned long kMaxNodes = 1024;
constexpr unsigned kNodesPerWord = 64;
using NodeMask = std::array<std::uint64_t, kMaxNodes / kNodesPerWord>;

std::error_code set_policy(Span pages, int policy, const std::vector<unsigned>& nodes) {
  NodeMask mask{};
  for (const unsigned node : nodes) {
    if (node >= kMaxNodes) return std::make_error_code(std::errc::invalid_argument);
    mask[node / kNodesPerWord] |= std::uint64_t{1} << node % kNodesPerWord;
  }
  // The kernel reads one bit less than it is told to.
  if (syscall(SYS_mbind, pages.start.bits, pages.size().count, policy, mask.data(), kMaxNodes + 1, 0) == 0)
    return {};
  return {errno, std::generic_category()};
}

}  // namespace

std::error_code prefer_node(Span pages, unsigned node) { return set_policy(pages, MPOL_PREFERRED, {node}); }

std::error_code interleave(Span pages, const std::vector<unsigned>& nodes) {
  return set_policy(pages, MPOL_INTERLEAVE, nodes);
}

std::optional<unsigned> preferred_node(Address at) {
  int policy = MPOL_DEFAULT;
  NodeMask mask{};
  syscall(SYS_get_mempolicy, &policy, mask.data(), kMaxNodes, at.bits, MPOL_F_ADDR);
  for (unsigned word = 0; policy == MPOL_PREFERRED && word < mask.size(); ++word) {
    if (mask[word] != 0) return word * kNodesPerWord + std::countr_zero(mask[word]);
  }
  return std::nullopt;
}

std::optional<unsigned> node_of_page(Address at) {
  void* const page = at.as<void>();
  int node = -1;
  if (syscall(SYS_move_pages, 0, 1UL, &page, nullptr, &node, 0) != 0 || node < 0) return std::nullopt;
  return static_cast<unsigned>(node);
}

}  // namespace gclab::detail
