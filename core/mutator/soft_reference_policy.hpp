// When a soft reference counts as weak: after SoftRefLRUPolicyMSPerMB of disuse for each MB that was free
// after the last full collection or cycle. As in HotSpot, the clock advances only at collections.
#pragma once

#include <cstdint>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

class SoftReferencePolicy {
 public:
  SoftReferencePolicy(std::uint64_t ms_per_free_mb, Bytes free)
      : ms_per_free_mb_{ms_per_free_mb}, free_{free} {}

  std::uint64_t now_ms() const { return now_ms_; }
  bool has_expired(std::uint64_t last_use_ms) const {
    return now_ms_ - last_use_ms > ms_per_free_mb_ * (free_ / 1_MiB);
  }

  void advance_to(std::uint64_t now_ms) { now_ms_ = now_ms; }
  void set_free(Bytes free) { free_ = free; }

 private:
  std::uint64_t ms_per_free_mb_;
  Bytes free_;
  std::uint64_t now_ms_ = 0;
};

}  // namespace gclab::detail
