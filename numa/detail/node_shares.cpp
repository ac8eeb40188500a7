#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <gclab/numa/detail/node_shares.hpp>

namespace gclab::detail {
namespace {

/// A sixteenth of eden is divided evenly, and the rest by the shares.
constexpr std::size_t kEvenFraction = 16;
constexpr std::size_t kPagesWorthKeeping = 4;
constexpr Bytes kFinestGrain = 64_KiB;

}  // namespace

void NodeShares::sample(std::span<const Bytes> allocated) {
  const Bytes total = std::accumulate(allocated.begin(), allocated.end(), 0_B);
  if (total == 0_B) return;
  for (std::size_t node = 0; node < shares_.size(); ++node)
    shares_[node].add(real(allocated[node]) / real(total));
}

std::vector<Span> NodeShares::divide(Span eden, PageKind kind, Bytes page) const {
  const std::size_t nodes = shares_.size();
  if (kind == PageKind::kBase ||
      (kind == PageKind::kTransparentHuge && eden.size() < page * kPagesWorthKeeping * nodes))
    page = kFinestGrain;
  const Span pages = enclosed(eden, page);
  const std::size_t count = pages.size() / page;
  const std::size_t least = std::min(std::max<std::size_t>(count / kEvenFraction / nodes, 1), count / nodes);
  const auto shared_out = static_cast<double>(count - least * nodes);

  std::vector<Span> chunks;
  Address start = eden.start;
  double share_so_far = 0;
  for (std::size_t node = 0; node + 1 < nodes; ++node) {
    share_so_far += shares_[node].mean();
    const std::size_t pages_so_far =
        least * (node + 1) + static_cast<std::size_t>(std::llround(shared_out * share_so_far));
    const Address end = pages_so_far == 0 ? start : pages.start + page * pages_so_far;
    chunks.push_back({std::exchange(start, end), end});
  }
  chunks.push_back({start, eden.end});
  return chunks;
}

}  // namespace gclab::detail
