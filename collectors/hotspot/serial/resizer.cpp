#include <algorithm>

#include <gclab/collectors/hotspot/serial/resizer.hpp>

namespace gclab {

Bytes Resizer::capacity_for(unsigned free_percent) const {
  const SizeRange& limits = generations_.heap().sizes.old;
  if (free_percent == 100) return limits.maximum;
  return std::clamp(generations_.old().used() * 100 / (100 - free_percent), limits.initial, limits.maximum);
}

Bytes Resizer::shortfall() const {
  const OldSpace& old = generations_.old();
  const Bytes capacity = old.space().capacity();
  const Bytes missing = std::max(capacity_for(*flags_.min_heap_free_ratio), capacity) - capacity;
  return missing >= old.min_step() ? missing : 0_B;
}

void Resizer::resize_after_full(OldResize rule) {
  OldSpace& old = generations_.old();
  past_start_up_ = true;
  if (rule == OldResize::kToMaximum) {
    old.expand(old.reserved().size());
  } else if (const Bytes missing = shortfall(); missing != 0_B) {
    shrink_percent_ = 0;
    old.expand(missing);
  } else if (rule == OldResize::kEitherWay) {
    shrink_old();
  }
  resize_young();
}

void Resizer::shrink_old() {
  OldSpace& old = generations_.old();
  const Bytes capacity = old.space().capacity();
  const Bytes low = capacity_for(*flags_.min_heap_free_ratio);
  const Bytes high = capacity_for(*flags_.max_heap_free_ratio);
  const unsigned shrink_percent = std::exchange(shrink_percent_, 0);

  if (capacity < low) return;
  Bytes excess = std::min(growth_in_pause(), capacity - low);
  if (capacity > high) {
    excess = std::max(excess, (capacity - high) * shrink_percent / 100);
    shrink_percent_ = std::clamp(shrink_percent * 4, 10U, 100U);
  }
  if (excess >= old.min_step()) old.shrink(excess);
}

bool Resizer::resize_young() {
  YoungSpaces& young = generations_.young();
  if (!young.from().empty() || !young.to().empty()) return false;

  const HeapSizes& sizes = generations_.heap().sizes;
  const Bytes size =
      std::clamp(align_up(generations_.old().space().capacity() / *flags_.new_ratio, sizes.alignment),
                 sizes.young.initial, sizes.young.maximum);
  if (size == young.committed() || (size < young.committed() && !young.eden().empty())) return false;
  const Bytes survivor = align_down(size / (std::size_t{*flags_.survivor_ratio} + 2), sizes.alignment);
  return young.resize(size, std::max(survivor, sizes.alignment));
}

}  // namespace gclab
