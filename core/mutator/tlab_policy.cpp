#include <gclab/core/mutator/tlab_policy.hpp>

namespace gclab::detail {
namespace {

constexpr double kTargetRefills = 50;
constexpr double kLatestShareWeight = 0.35;

}  // namespace

void TlabPolicy::start(MutatorState& mutator, std::size_t mutators) const {
  mutator.allocation_share = 1.0 / static_cast<double>(mutators);
  mutator.tlab_size =
      *flags_.tlab_size != 0_B ? bounded(*flags_.tlab_size) : size_for(mutator.allocation_share);
}

void TlabPolicy::after_collection(std::span<MutatorState* const> mutators, Bytes space) {
  space_ = space;
  Bytes total;
  for (const MutatorState* mutator : mutators) total += mutator->allocated;
  if (!*flags_.resize_tlab || total == 0_B) return;
  for (MutatorState* mutator : mutators) {
    const double share = real(mutator->allocated) / real(total);
    mutator->allocation_share += kLatestShareWeight * (share - mutator->allocation_share);
    mutator->tlab_size = size_for(mutator->allocation_share);
    mutator->allocated = 0_B;
  }
}

Bytes TlabPolicy::size_for(double share) const {
  return bounded(whole_bytes(real(space_) * share / kTargetRefills));
}

Bytes TlabPolicy::bounded(Bytes size) const {
  if (!*flags_.use_tlab) return 0_B;
  return align_down(std::min(std::max(size, *flags_.min_tlab_size), space_), object_alignment_);
}

}  // namespace gclab::detail
