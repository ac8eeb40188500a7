#include "promotion_lists.hpp"

#include "free_list_space.hpp"

namespace gclab::cms {
namespace {

/// A batch is as large as the demand so far, so a rare size leaves little to return.
constexpr std::size_t kSmallestBatch = 8;
constexpr std::size_t kLargestBatch = 256;
constexpr std::size_t kBlocksAhead = 4;
/// A lone worker asks for everything, all of which a cycle would have to mark.
constexpr Bytes kLargestLinear = 64_KiB;

}  // namespace

Span PromotionLists::claim(Bytes minimum, Bytes preferred) {
  preferred = std::min(preferred, kLargestLinear);
  Span room;
  if (space_.fits_exactly_ && minimum <= FreeLists::kLargestIndexed) {
    room = take_exact(minimum);
    if (room.empty()) room = take_linear(minimum, preferred);
  } else {
    room = take_shared(minimum, preferred);
  }
  if (room.empty()) return {};

  promoted_ += room.size();
  if (space_.new_objects_ != NewObjects::kUnmarked) space_.live_.set(room, true);
  if (space_.new_objects_ == NewObjects::kMarkedAndRescanned) space_.mod_union_.add(room);
  return room;
}

void PromotionLists::give_back(Span unused) {
  promoted_ -= unused.size();
  if (space_.new_objects_ != NewObjects::kUnmarked) space_.live_.set(unused, false);
  put_back(unused);
}

void PromotionLists::put_back(Span unused) {
  // Never below the old top: a sweep that is under way counts on the boundaries between the blocks there.
  if (unused.empty() || (unused.start >= space_.top_before_promotion_ && space_.old_.space().retract(unused)))
    return;
  const auto held = space_.lock();
  space_.lists_.add(unused);
}

Span PromotionLists::take_exact(Bytes size) {
  if (!FreeLists::is_indexed(size)) return {};
  auto& [blocks, demand, exhausted, position] = lists_[size / kWord];
  if (demand++ == 0) sizes_.push_back(size);
  if (blocks.empty() && !exhausted) {
    const auto held = space_.lock();
    space_.lists_.take_batch(size, std::clamp(demand, kSmallestBatch, kLargestBatch), blocks);
    exhausted = blocks.empty();
  }
  if (blocks.empty()) return {};
  if (blocks.size() > kBlocksAhead) prefetch<Intent::kWrite>(blocks[blocks.size() - 1 - kBlocksAhead]);
  const Span block = Span::of(blocks.back(), size);
  blocks.pop_back();
  return block;
}

Span PromotionLists::take_linear(Bytes size, Bytes preferred) {
  if (linear_.size() < size) {
    put_back(linear_);
    linear_ = take_shared(size, preferred);
    if (linear_.empty()) return {};
  }
  return Span::of(std::exchange(linear_.start, linear_.start + size), size);
}

Span PromotionLists::take_shared(Bytes minimum, Bytes preferred) {
  if (!space_.fills_holes_) {
    if (const Span room = space_.old_.space().claim(minimum, preferred); !room.empty()) return room;
  }
  const auto held = space_.lock();
  if (space_.fills_holes_) return space_.take(minimum, preferred, Growth::kAllowed);
  const Span room = space_.old_.claim(minimum, preferred);
  space_.has_grown_ |= !room.empty();
  return room;
}

std::size_t PromotionLists::retire() {
  put_back(std::exchange(linear_, {}));
  space_.allocated_ += std::exchange(promoted_, 0_B);
  std::size_t left = 0;
  for (const Bytes size : sizes_) {
    List& list = lists_[size / kWord];
    space_.lists_.note_demand(size, std::exchange(list.demand, 0));
    list.exhausted = false;
    list.position = space_.lists_.make_room(size, list.blocks.size());
    left += list.blocks.size();
  }
  return left;
}

void PromotionLists::return_batches() {
  for (const Bytes size : sizes_) {
    List& list = lists_[size / kWord];
    space_.lists_.put_back(size, list.position, list.blocks);
    list.blocks.clear();
  }
  sizes_.clear();
}

}  // namespace gclab::cms
