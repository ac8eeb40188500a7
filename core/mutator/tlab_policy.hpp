// How large each mutator's TLABs are, and when one is given up for the next.
//
// A mutator should refill about 50 times between collections. Its last buffer is half empty on
// average when one comes, so about 1% of the space is wasted.
#pragma once

#include <span>

#include <gclab/core/flags/runtime_flags.hpp>
#include <gclab/core/mutator/mutator_state.hpp>

namespace gclab::detail {

class TlabPolicy {
 public:
  TlabPolicy(const TlabFlags& flags, Bytes space, Bytes object_alignment)
      : flags_{flags}, space_{space}, object_alignment_{object_alignment} {}

  /// For a newcomer, which is counted in `mutators`.
  void start(MutatorState& mutator, std::size_t mutators) const;
  void after_collection(std::span<MutatorState* const> mutators, Bytes space);

  /// For an object that does not fit: whether to replace the TLAB, or else place the object outside it.
  static bool should_refill(const MutatorState& mutator, Bytes object) {
    return object <= mutator.tlab_size / 2 && mutator.tlab.free() <= mutator.tlab_size / kRefillWasteFraction;
  }

 private:
  static constexpr std::size_t kRefillWasteFraction = 64;

  Bytes size_for(double share) const;
  Bytes bounded(Bytes size) const;

  const TlabFlags& flags_;
  Bytes space_;
  Bytes object_alignment_;
};

}  // namespace gclab::detail
