// How a LineHeap hands out room, and how large it is.
#include <gclab/collectors/toolkit/lines/line_heap.hpp>
#include <gclab/core/base/check.hpp>
#include <gclab/core/flags/runtime_flags.hpp>

namespace gclab {
namespace {

using Stock = MarkRegionSpace::Stock;

constexpr Bytes kCapacityGrain = 64_KiB;
constexpr Bytes kSmallestNursery = kBlockSize * 4;
constexpr std::size_t kMostInARow = 16;
constexpr std::size_t kFloorFraction = 256;
/// The two spaces peak at different times, and pages that go back and forth are cleared each time.
constexpr std::size_t kIdleSlackFraction = 16;
/// So much may move between two collections in any case, until the spaces suit a steady program.
constexpr std::size_t kTrickleFraction = 32;
/// Evacuating a fuller block gains too little, unless nothing else is left to try.
constexpr Bytes kSparse = kBlockSize * 3 / 4;
constexpr Bytes kNearlyFull = kBlockSize * 15 / 16;

Bytes less(Bytes from, Bytes taken) { return from - std::min(from, taken); }

Span half_of(const HeapContext& heap, std::size_t half) {
  const Bytes maximum = heap.sizes.heap.maximum;
  GCLAB_CHECK(heap.memory.reserved().size() >= maximum * 2,
              "a LineHeap needs addresses for twice its maximum");
  return Span::of(heap.memory.reserved().start + maximum * half, maximum);
}

}  // namespace

LineHeap::LineHeap(HeapContext& heap, Sizing sizing)
    : heap_{heap},
      sizing_{sizing},
      fresh_{*heap.flags.get<detail::EmbeddingFlags>().conservative_roots
                 ? std::optional{LiveMap{heap.memory}}
                 : std::nullopt},
      capacity_{heap.sizes.heap.initial},
      blocks_{heap, half_of(heap, 0), capacity_},
      large_{heap.memory, half_of(heap, 1)} {}

LineHeap::Census LineHeap::census() const {
  const std::scoped_lock lock{mutex_};
  return {.capacity = capacity_,
          .free = share_of(Claimant::kCollector).free,
          .roomy = blocks_.holes(Stock::kRoomy),
          .narrow = blocks_.holes(Stock::kNarrow),
          .young = blocks_.handed_out(),
          .live = blocks_.live() + large_.used(),
          .wasted = blocks_.swept_lines() - blocks_.live()};
}

HeapUsage LineHeap::usage(bool has_nursery) const {
  const std::scoped_lock lock{mutex_};
  const Bytes young = has_nursery ? blocks_.handed_out() : 0_B;
  const auto [free, holes] = share_of(Claimant::kMutator);
  const Bytes eden = has_nursery ? young + align_down(std::min(free + holes, young_left()), kLineSize) : 0_B;

  HeapUsage usage{.is_scattered = true};
  Address next = heap_.memory.reserved().start;
  const auto add = [&](SpaceRole role, Bytes capacity, Bytes used) {
    const Address start = std::exchange(next, next + capacity);
    usage.spaces.push_back({role, {start, next}, start + used, half_of(heap_, 0)});
  };
  if (has_nursery) add(SpaceRole::kEden, eden, young);
  add(SpaceRole::kOld, capacity_ - eden - large_.used(), blocks_.used() - this->holes() - young);
  add(kLargeObjects, large_.used(), large_.used());
  return usage;
}

std::array<Span, 2> LineHeap::committed() const {
  const std::scoped_lock lock{mutex_};
  return {blocks_.backing().committed(), large_.backing().committed()};
}

Bytes LineHeap::floor() const { return std::max(kBlockSize * 2, capacity_ / kFloorFraction); }

Bytes LineHeap::young_left() const { return less(allowance_.most, blocks_.handed_out() + young_large_size_); }

Bytes LineHeap::holes() const { return blocks_.holes(Stock::kNarrow) + blocks_.holes(Stock::kRoomy); }

// Copies fill holes densely, where new objects would leave new holes. So most of the reserve may be holes.
LineHeap::Share LineHeap::share_of(Claimant claimant) const {
  const bool all_holes = allowance_.uses_narrow_holes || claimant != Claimant::kMutator;
  const Bytes holes = all_holes ? this->holes() : blocks_.holes(Stock::kRoomy);
  if (claimant == Claimant::kLastResort) return {unused(), holes};
  const Bytes free = less(unused(), floor());
  if (claimant == Claimant::kCollector) return {free, holes};
  if (young_left() == 0_B) return {};
  const Bytes reserve = whole_bytes(real(free + holes + blocks_.handed_out()) * allowance_.survival /
                                    (1 + allowance_.survival));
  // Where the mix of sizes swings, each space so comes to keep the pages for half a nursery.
  const bool is_half_spent = blocks_.handed_out() + young_large_size_ + reserve >= free + holes;
  if (allowance_.is_cheap_to_collect && is_half_spent && released_ > capacity_ / kTrickleFraction) return {};
  const Bytes in_blocks = std::max({allowance_.headroom, reserve / 4, less(reserve, holes)});
  return {less(free, in_blocks), less(holes, less(reserve, std::min(in_blocks, free)))};
}

bool LineHeap::is_in_old_object(Address slot) const {
  return lines_.is_old(slot < large_start() ? Ref::at(slot) : large_.object_at(slot));
}

Ref LineHeap::large_object_at(Address inside) const {
  const Ref below = large_.object_at(inside);
  return if_around(below, inside);
}

void LineHeap::allow(const Allowance& allowance) {
  allowance_ = allowance;
  released_ = 0_B;
  allowance_.most = std::max(std::min(allowance.most, sizing_.max_young), kSmallestNursery);
}

std::optional<LineHeap::Room> LineHeap::take_block(Claimant claimant, bool for_medium_object,
                                                   std::size_t wanted) {
  const std::scoped_lock lock{mutex_};
  if (auto& room = handed_on_.at(for_medium_object ? 1 : 0)) return std::exchange(room, std::nullopt);
  const Share share = share_of(claimant);
  const auto takers = static_cast<std::size_t>(std::max(takers_.load(std::memory_order_relaxed), 1));
  const std::size_t plenty =
      std::min(share.free, claimant == Claimant::kMutator ? young_left() : share.free) /
      (kBlockSize * 2 * takers);
  const std::size_t most =
      for_medium_object || claimant == Claimant::kLastResort
          ? 1
          : std::clamp(std::min({wanted, takers / 4, plenty}), std::size_t{1}, kMostInARow);
  const auto take = [&](Stock stock) { return share.holes != 0_B ? blocks_.take(stock, most) : Span{}; };
  Span blocks;
  if (!for_medium_object && allowance_.uses_narrow_holes) blocks = take(Stock::kNarrow);
  if (blocks.empty()) blocks = take(Stock::kRoomy);
  if (blocks.empty() && !for_medium_object && claimant != Claimant::kMutator && share.free < kBlockSize)
    blocks = take(Stock::kNarrow);
  if (!blocks.empty()) {
    recyclable_blocks_taken_.add(blocks.size() / kBlockSize);
    return Room{.rest = blocks};
  }
  if (share.free < kBlockSize) return std::nullopt;
  blocks = blocks_.take(Stock::kFree, most);
  free_blocks_taken_.add(blocks.size() / kBlockSize);
  release_excess(large_.backing(), blocks_.backing());
  return Room{.hole = Span::of(blocks.start, kBlockSize), .rest = {blocks.start + kBlockSize, blocks.end}};
}

void LineHeap::hand_on(const Room& room, bool for_medium_object) {
  const std::scoped_lock lock{mutex_};
  if (!room.hole.empty() || !room.rest.empty()) handed_on_.at(for_medium_object ? 1 : 0) = room;
}

Span LineHeap::allocate_large(Claimant claimant, Bytes size) {
  const std::scoped_lock lock{mutex_};
  if (align_up(size, LargeObjectSpace::kPage) > share_of(claimant).free) return {};
  const Address object = large_.allocate(size);
  if (!object) return {};
  young_large_.push_back(Ref::at(object));
  young_large_size_ += size;
  large_allocated_.add(size.count);
  release_excess(blocks_.backing(), large_.backing());
  return Span::of(object, size);
}

void LineHeap::release_excess(Backing& first, Backing& second) {
  const Bytes excess = less(first.idle() + second.idle(), unused());
  const Bytes slack = capacity_ / kIdleSlackFraction;
  if (excess <= slack) return;
  const Bytes wanted = excess - slack * 7 / 8;
  released_ += wanted - second.release(first.release(wanted));
}

bool LineHeap::grow_for(Bytes size) {
  const std::scoped_lock lock{mutex_};
  const Bytes maximum = heap_.sizes.heap.maximum;
  const Bytes needed = capacity_ - unused() + align_up(size, kBlockSize);
  // The floor grows with the capacity.
  const Bytes wanted = align_up(needed + std::max(floor(), needed / (kFloorFraction / 2)), kCapacityGrain);
  return needed <= maximum && capacity_ < std::min(wanted, maximum) &&
         set_capacity(std::min(wanted, maximum));
}

void LineHeap::resize(bool may_shrink) {
  const std::scoped_lock lock{mutex_};
  const SizeRange& bounds = heap_.sizes.heap;
  const Bytes occupied = capacity_ - unused();
  const Bytes used = occupied - blocks_.holes(Stock::kRoomy);
  const auto with_free = [&](unsigned percent) {
    const Bytes size = percent == 100 ? bounds.maximum : used * 100 / (100 - percent);
    return std::clamp(align_up(std::max(size, occupied + floor()), kCapacityGrain), bounds.minimum,
                      bounds.maximum);
  };
  const Bytes most = may_shrink ? with_free(sizing_.max_free_percent) : capacity_;
  set_capacity(std::max(std::min(capacity_, most), with_free(sizing_.min_free_percent)));
}

bool LineHeap::set_capacity(Bytes capacity) {
  if (!blocks_.commit_at_least(capacity)) return false;
  capacity_ = capacity;
  release_excess(large_.backing(), blocks_.backing());
  return true;
}

std::vector<Address> LineHeap::condemn(const Pause& pause, Workers& workers, Claimant claimant,
                                       std::optional<Bytes> for_later) {
  // Copies do not pack perfectly, and small holes may be of no use to them.
  const Bytes sure = share_of(claimant).free * 7 / 8 + blocks_.holes(Stock::kRoomy) / 2;
  const Bytes likely = sure + blocks_.holes(Stock::kNarrow) / 8;
  using Choice = MarkRegionSpace::Choice;
  const Choice choice =
      claimant == Claimant::kLastResort
          ? Choice{.room = sure, .most_live = kNearlyFull, .spares_blocks_of = pause.pinned()}
          : Choice{.room = std::min(likely, for_later.value_or(likely)),
                   .most_live = kSparse,
                   .spares_roomy = for_later.has_value()};
  std::vector<Address> blocks = blocks_.condemn(workers, choice, lines_);
  blocks_condemned_.add(blocks.size());
  return blocks;
}

std::vector<Span> LineHeap::young_ranges() const {
  std::vector<Span> parts = blocks_.taken();
  for (const Ref object : young_large_) parts.push_back(Span::of(object.address(), kWord));
  std::ranges::sort(parts, {}, &Span::start);
  const Span heap = heap_.memory.reserved();
  std::vector<Span> ranges{{heap.start, heap.start}};
  for (const Span part : parts) {
    if (ranges.back().end != part.start) ranges.push_back(part);
    ranges.back().end = part.end;
  }
  ranges.push_back({heap.end, heap.end});
  return ranges;
}

void LineHeap::keep_pinned(const Pause& pause, Line moving) const {
  for (const Ref object : pause.pinned()) {
    if (lines_.at(object.address()) == moving) lines_.set(object.address(), Line::kKept);
  }
}

}  // namespace gclab
