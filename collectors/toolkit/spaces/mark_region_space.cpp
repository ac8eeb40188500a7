#include <gclab/collectors/toolkit/spaces/mark_region_space.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace {

constexpr Bytes kSmallestStripe = 2_MiB;
/// Each is a mapping, of which Linux allows a process 65,530.
constexpr std::size_t kMostStripes = 4096;

bool has_room_for_any(LineMask free) {
  for (unsigned run = 1; kLineSize * run < MarkRegionSpace::kLargestObject; run *= 2) free &= free >> run;
  return free != 0;
}

}  // namespace

MarkRegionSpace::MarkRegionSpace(HeapContext& heap, Span range, Bytes initial)
    : backing_{heap.memory, range, kBlockSize},
      nodes_{heap},
      stripe_{align_up(range.size() / kMostStripes, std::max(heap.memory.page_size(), kSmallestStripe)) /
              kBlockSize} {
  const Bytes stripe = kBlockSize * stripe_;
  for (std::size_t index = 0; nodes_.are_used() && stripe * index < range.size(); ++index) {
    const Address start = range.start + stripe * index;
    heap.placement->bind({start, std::min(start + stripe, range.end)}, nodes_.number(index % nodes_.count()));
  }
  for (auto& by_node : stocks_) by_node.assign(nodes_.count(), IndexSet{range.size() / kBlockSize});
  backing_.commit_initial(initial);
  add_committed();
}

bool MarkRegionSpace::commit_at_least(Bytes size) {
  if (!backing_.commit_at_least(size)) return false;
  add_committed();
  return true;
}

void MarkRegionSpace::add_committed() {
  while (block_at(blocks_.size()) < backing_.committed().end) {
    blocks_.emplace_back();
    ++used_blocks_;
    enter(blocks_.size() - 1, State::kFree);
  }
}

Address MarkRegionSpace::take(Stock stock) {
  for (unsigned tried = 0, home = nodes_.here(); tried < nodes_.count(); ++tried) {
    const auto index = stock_of(static_cast<State>(stock), (home + tried) % nodes_.count()).lowest();
    if (!index) continue;
    leave_stock(*index, State::kTaken);
    handed_out_lines_ += blocks_[*index].free_lines;
    backing_.take(Span::of(block_at(*index), kBlockSize));
    return taken_.emplace_back(block_at(*index));
  }
  return {};
}

std::vector<Address> MarkRegionSpace::retire() {
  for (const Address block : taken_) {
    if (State& state = blocks_[index_of(block)].state; state == State::kTaken) state = State::kFull;
  }
  handed_out_lines_ = 0;
  return std::exchange(taken_, {});
}

void MarkRegionSpace::file(const Survey& survey) {
  const std::size_t index = index_of(survey.block);
  Block& block = blocks_[index];
  if (block.state == State::kFree) return;
  const bool is_taken = block.state == State::kTaken;
  if (!is_taken) leave_stock(index, State::kFull);

  const unsigned lines = count_of(survey.live);
  const unsigned gained = lines - std::min(lines, kLinesPerBlock - block.free_lines);
  const Bytes had = Bytes{block.live} + kLineSize * gained;
  const Bytes live =
      std::min(survey.live_bytes.value_or(had - std::min(had, survey.died)), kLineSize * lines);
  block.is_measured = lines != 0 && (block.is_measured || survey.live_bytes);
  swept_lines_ = swept_lines_ - (kLinesPerBlock - block.free_lines) + lines;
  live_ = live_ - Bytes{block.live} + live;
  block.live = static_cast<std::uint16_t>(live.count);
  block.free_lines = static_cast<std::uint8_t>(kLinesPerBlock - lines);

  if (is_taken || block.free_lines == 0) return;
  if (lines == 0) backing_.give_back(Span::of(survey.block, kBlockSize));
  enter(index, lines == 0 ? State::kFree : has_room_for_any(~survey.live) ? State::kRoomy : State::kNarrow);
}

std::vector<Address> MarkRegionSpace::used_blocks() const {
  std::vector<Address> used;
  used.reserve(used_blocks_);
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    if (blocks_[index].state != State::kFree) used.push_back(block_at(index));
  }
  return used;
}

std::vector<Address> MarkRegionSpace::condemn(const Choice& choice) {
  IndexSet spared{blocks_.size()};
  for (const Ref object : choice.spares_blocks_of) {
    if (backing_.range().contains(object.address())) spared.insert(index_of(object.address()));
  }
  std::array<std::vector<std::size_t>, kLinesPerBlock + 1> by_live_lines;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    if (block.live == 0 || spared.contains(index) || (choice.spares_roomy && block.state == State::kRoomy))
      continue;
    if (block.live <= choice.most_live.count || !block.is_measured)
      by_live_lines[block.live / kLineSize.count].push_back(index);
  }
  std::vector<Address> condemned;
  Bytes room = choice.room;
  for (const std::vector<std::size_t>& alike : by_live_lines) {
    for (const std::size_t index : alike) {
      // Its holes are no room any more, and may have been filled since its sweep.
      const Block& block = blocks_[index];
      const bool has_room = block.state == State::kRoomy || block.state == State::kTaken;
      const Bytes cost = Bytes{block.live} + (has_room ? kLineSize * block.free_lines / 2 : 0_B);
      if (cost > room) return condemned;
      room -= cost;
      leave_stock(index, State::kCondemned);
      condemned.push_back(block_at(index));
    }
  }
  return condemned;
}

void MarkRegionSpace::leave_stock(std::size_t index, State next) {
  const State state = std::exchange(blocks_[index].state, next);
  if (state > State::kFree) return;
  stock_of(state, index / stripe_ % nodes_.count()).erase(index);
  state == State::kFree ? ++used_blocks_
                        : stocked_lines_.at(static_cast<std::size_t>(state)) -= blocks_[index].free_lines;
}

void MarkRegionSpace::enter(std::size_t index, State state) {
  blocks_[index].state = state;
  stock_of(state, index / stripe_ % nodes_.count()).insert(index);
  state == State::kFree ? --used_blocks_
                        : stocked_lines_.at(static_cast<std::size_t>(state)) += blocks_[index].free_lines;
}

}  // namespace gclab
