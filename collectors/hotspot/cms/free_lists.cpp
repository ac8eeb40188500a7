#include "free_lists.hpp"

#include <algorithm>
#include <utility>

namespace gclab::cms {
namespace {

std::size_t& position_of(Address block) { return *(block + kWord).as<std::size_t>(); }

__uint128_t square(Bytes size) { return __uint128_t{size.count} * size.count; }

void count_in(BlockFigures& figures, Bytes size, std::size_t blocks) {
  if (size * blocks == 0_B) return;
  figures = {figures.total + size * blocks, std::max(figures.largest, size), figures.count + blocks};
}

}  // namespace

void FreeLists::add(Span block) {
  starts_.fill(block);
  for (Address at = block.start; at < block.end; at += Header::kMaxSize)
    enlist(Span::of(at, std::min(block.end - at, Header::kMaxSize)));
}

void FreeLists::enlist(Span block) {
  const Bytes size = block.size();
  if (is_indexed(size)) {
    std::vector<Address>& blocks = lists_[size / kWord].blocks;
    position_of(block.start) = blocks.size();
    blocks.push_back(block.start);
    indexed_bytes_ += size;
  } else if (size > kLargestIndexed) {
    dictionary_.emplace(size, block.start);
    dictionary_bytes_ += size;
    dictionary_squares_ += square(size);
  }
}

bool FreeLists::contains(Span block) const {
  if (!is_indexed(block.size())) return dictionary_.contains({block.size(), block.start});
  // The word may be anything, but only a listed block is found where it says.
  const std::vector<Address>& blocks = lists_[block.size() / kWord].blocks;
  const std::size_t position = position_of(block.start);
  return position < blocks.size() && blocks[position] == block.start;
}

void FreeLists::remove(Span block) {
  const Bytes size = block.size();
  if (!is_indexed(size)) {
    dictionary_.erase({size, block.start});
    dictionary_bytes_ -= size;
    dictionary_squares_ -= square(size);
  } else if (const Address last = pop(size).start; last != block.start) {
    position_of(last) = position_of(block.start);
    lists_[size / kWord].blocks[position_of(last)] = last;
  }
}

void FreeLists::clear() {
  for (List& list : lists_) list.blocks = std::vector<Address>{};
  dictionary_.clear();
  indexed_bytes_ = dictionary_bytes_ = 0_B;
  dictionary_squares_ = 0;
}

Span FreeLists::pop(Bytes size) {
  std::vector<Address>& blocks = lists_[size / kWord].blocks;
  const Span block = Span::of(blocks.back(), size);
  blocks.pop_back();
  indexed_bytes_ -= size;
  return block;
}

Span FreeLists::split_off(Span block, Bytes size) {
  const Span rest{block.start, block.end - size};
  fill(rest);
  enlist(rest);
  return {rest.end, block.end};
}

void FreeLists::take_batch(Bytes size, std::size_t count, std::vector<Address>& blocks) {
  while (blocks.size() < count && !lists_[size / kWord].blocks.empty()) blocks.push_back(pop(size).start);
  if (!blocks.empty()) return;
  for (Bytes multiple = size * 2; multiple <= kLargestIndexed; multiple += size) {
    while (blocks.size() < count && surplus(multiple) > 0) {
      const Span block = pop(multiple);
      for (Address end = block.end; end > block.start; end = end - size) blocks.push_back(end - size);
    }
  }
}

std::size_t FreeLists::make_room(Bytes size, std::size_t blocks) {
  std::vector<Address>& listed = lists_[size / kWord].blocks;
  listed.resize(listed.size() + blocks);
  indexed_bytes_ += size * blocks;
  return listed.size() - blocks;
}

void FreeLists::put_back(Bytes size, std::size_t position, std::span<const Address> blocks) {
  for (const Address block : blocks) {
    starts_.fill(Span::of(block, size));
    position_of(block) = position;
    lists_[size / kWord].blocks[position++] = block;
  }
}

Span FreeLists::take_large(Bytes minimum, Bytes preferred) {
  const auto fit = dictionary_.lower_bound({minimum, {}});
  if (fit == dictionary_.end()) return {};
  const Span block = Span::of(fit->second, fit->first);
  remove(block);
  return split_off(block, std::clamp(preferred, minimum, block.size()));
}

Span FreeLists::take_small(Bytes size, Bytes largest) {
  for (Bytes fit = size; fit <= std::min(largest, kLargestIndexed); fit += kWord) {
    if (!lists_[fit / kWord].blocks.empty()) return split_off(pop(fit), size);
  }
  return {};
}

void FreeLists::forecast_demand() {
  if (!follows_demand_) return;
  for (List& list : lists_) list.forecast.add(static_cast<double>(std::exchange(list.demand, 0)));
}

std::ptrdiff_t FreeLists::surplus(Bytes size) const {
  if (!is_indexed(size)) return PTRDIFF_MAX;
  const List& list = lists_[size / kWord];
  return std::ssize(list.blocks) - static_cast<std::ptrdiff_t>(list.forecast.mean());
}

FreeBlocks FreeLists::figures(Bytes above_top) const {
  FreeBlocks figures{.dictionary = {dictionary_bytes_,
                                    dictionary_.empty() ? 0_B : dictionary_.rbegin()->first,
                                    dictionary_.size()}};
  count_in(figures.dictionary, above_top, 1);
  __uint128_t squares = dictionary_squares_ + square(above_top);
  for (Bytes size = kSmallest; size <= kLargestIndexed; size += kWord) {
    const std::size_t blocks = lists_[size / kWord].blocks.size();
    count_in(figures.indexed, size, blocks);
    squares += square(size) * blocks;
  }
  if (squares != 0)
    figures.fragmentation = 1 - static_cast<double>(squares) / static_cast<double>(square(figures.total()));
  return figures;
}

}  // namespace gclab::cms
