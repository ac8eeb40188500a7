#include <array>

#include <gclab/core/object/header.hpp>

namespace gclab {
namespace {

constexpr unsigned kLayoutBits = 20;
std::array<std::uint64_t, 1 << kLayoutBits> layout_table;

}  // namespace

constinit const std::uint64_t* const detail::hashed_layouts = layout_table.data();

Header Header::with_hash(std::uint32_t hash) const {
  constexpr std::size_t kMostProbes = 256;
  const std::uint64_t layout = bits_ & ~kStateMask;
  const std::size_t home = layout * 0x9e3779b97f4a7c15 >> (64 - kLayoutBits);
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    const std::size_t number = (home + probe) % layout_table.size();
    // Acquire and release: whoever finds an entry may publish a header that names it.
    const std::atomic_ref entry{layout_table[number]};
    std::uint64_t found = entry.load(std::memory_order_acquire);
    if (found == 0 && entry.compare_exchange_strong(found, layout, std::memory_order_acq_rel)) found = layout;
    if (found == layout)
      return Header{std::uint64_t{hash} << kShapeShift | number << kSlackShift | kLong |
                    (bits_ & kStateMask)};
  }
  return *this;
}

}  // namespace gclab
