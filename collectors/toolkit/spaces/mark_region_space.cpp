#include <gclab/collectors/toolkit/spaces/mark_region_space.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace {

/// So that the blocks of a group are on one node.
constexpr Bytes kSmallestStripe = kBlockSize * IndexSet::kBits;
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
              kBlockSize},
      taken_{range.size() / kBlockSize} {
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
    stock_of(State::kFree, node_of(blocks_.size())).insert(blocks_.size());
    blocks_.emplace_back();
  }
}

Span MarkRegionSpace::take(Stock stock, std::size_t most) {
  for (unsigned tried = 0, home = nodes_.here(); tried < nodes_.count(); ++tried) {
    const IndexSet& stocked = stock_of(static_cast<State>(stock), (home + tried) % nodes_.count());
    const auto first = stocked.lowest();
    if (!first) continue;
    std::size_t end = *first;
    for (; end < *first + most && stocked.contains(end); ++end) {
      set_state(end, State::kTaken);
      taken_.insert(end);
      handed_out_lines_ += blocks_[end].free_lines;
    }
    backing_.take({block_at(*first), block_at(end)});
    return {block_at(*first), block_at(end)};
  }
  return {};
}

std::vector<Span> MarkRegionSpace::taken() const {
  std::vector<Span> runs;
  taken_.for_each([&](std::size_t index) {
    if (runs.empty() || runs.back().end != block_at(index)) runs.push_back({block_at(index)});
    runs.back().end = block_at(index + 1);
  });
  return runs;
}

MarkRegionSpace::Block MarkRegionSpace::after(Block block, const Survey& survey) {
  const unsigned lines = count_of(survey.live);
  const unsigned gained = lines - std::min(lines, kLinesPerBlock - block.free_lines);
  const Bytes had = Bytes{block.live} + kLineSize * gained;
  const Bytes live =
      std::min(survey.live_bytes.value_or(had - std::min(had, survey.died)), kLineSize * lines);
  return {.state = lines == 0                       ? State::kFree
                   : lines == kLinesPerBlock        ? State::kFull
                   : has_room_for_any(~survey.live) ? State::kRoomy
                                                    : State::kNarrow,
          .free_lines = static_cast<std::uint8_t>(kLinesPerBlock - lines),
          .live = static_cast<std::uint16_t>(live.count),
          .is_measured = lines != 0 && (block.is_measured || survey.live_bytes)};
}

void MarkRegionSpace::file(const Survey& survey) {
  const std::size_t index = index_of(survey.block);
  if (blocks_[index].state == State::kFree) return;
  Block block = after(blocks_[index], survey);
  if (blocks_[index].state == State::kTaken) block.state = State::kTaken;
  replace(index, block);
}

template <class Successor>
void MarkRegionSpace::change_all(Workers& workers, const char* name, std::span<Change> changes,
                                 Successor successor, FunctionRef<void()> meanwhile) {
  workers.for_each_item({name, Staff::kAll}, changes.size() + 1, 1, [&](Worker&, std::size_t item) {
    if (item == 0) return meanwhile();
    Change& change = changes[item - 1];
    for (std::uint64_t rest = change.blocks; rest != 0; rest &= rest - 1) {
      const std::size_t index = IndexSet::kBits * change.group + std::countr_zero(rest);
      replace(index, successor(index), change);
    }
  });
  for (const Change& change : changes) apply(change);
}

void MarkRegionSpace::sweep(Workers& workers, Sweep which, FunctionRef<Survey(Address)> survey,
                            FunctionRef<void()> meanwhile) {
  constexpr std::size_t kBits = IndexSet::kBits;
  std::vector<Change> changes;
  changes.reserve(totals_.used_blocks / kBits + 1);
  for (std::size_t first = 0; first < blocks_.size(); first += kBits) {
    const std::size_t group = first / kBits;
    const std::uint64_t committed = ~std::uint64_t{0} >> (kBits - std::min(kBits, blocks_.size() - first));
    const std::uint64_t swept = (which == Sweep::kTaken ? taken_.group(group) : committed) &
                                ~stock_of(State::kFree, node_of(first)).group(group);
    if (swept != 0) changes.push_back({group, swept});
    taken_.set_group(group, 0);
  }
  change_all(
      workers, "sweep", changes,
      [&](std::size_t index) { return after(blocks_[index], survey(block_at(index))); }, meanwhile);
  handed_out_lines_ = 0;
}

std::vector<std::size_t> MarkRegionSpace::sparsest(const Choice& choice) const {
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
  std::vector<std::size_t> chosen;
  Bytes room = choice.room;
  for (const std::vector<std::size_t>& alike : by_live_lines) {
    for (const std::size_t index : alike) {
      // Its holes are no room any more, and may have been filled since its sweep.
      const Block& block = blocks_[index];
      const bool has_room = block.state == State::kRoomy || block.state == State::kTaken;
      const Bytes cost = Bytes{block.live} + (has_room ? kLineSize * block.free_lines / 2 : 0_B);
      if (cost > room) return chosen;
      room -= cost;
      chosen.push_back(index);
    }
  }
  return chosen;
}

std::vector<Address> MarkRegionSpace::condemn(Workers& workers, const Choice& choice,
                                              const LineTable& lines) {
  const std::vector<std::size_t> chosen = sparsest(choice);
  std::vector<Change> changes(blocks_.size() / IndexSet::kBits + 1);
  std::vector<Address> condemned;
  condemned.reserve(chosen.size());
  for (const std::size_t index : chosen) {
    changes[index / IndexSet::kBits].group = index / IndexSet::kBits;
    changes[index / IndexSet::kBits].blocks |= IndexSet::bit(index);
    condemned.push_back(block_at(index));
  }
  std::erase_if(changes, [](const Change& change) { return change.blocks == 0; });
  const auto successor = [&](std::size_t index) {
    lines.set(Span::of(block_at(index), kBlockSize), Line::kCondemned);
    Block block = blocks_[index];
    block.state = State::kCondemned;
    return block;
  };
  change_all(workers, "condemn", changes, successor, [] {});
  return condemned;
}

void MarkRegionSpace::Totals::count(const Block& block, std::size_t times) {
  if (block.state != State::kFree) used_blocks += times;
  if (block.state < State::kFree)
    stocked_lines.at(static_cast<std::size_t>(block.state)) += block.free_lines * times;
  swept_lines += (kLinesPerBlock - block.free_lines) * times;
  live += Bytes{block.live} * times;
}

void MarkRegionSpace::Totals::add(const Totals& more) {
  used_blocks += more.used_blocks;
  for (const std::size_t stock : {0, 1}) stocked_lines.at(stock) += more.stocked_lines.at(stock);
  swept_lines += more.swept_lines;
  live += more.live;
}

void MarkRegionSpace::replace(std::size_t index, Block block, Change& change) {
  change.totals.count(std::exchange(blocks_[index], block), -std::size_t{1});
  change.totals.count(block, 1);
  change.blocks |= IndexSet::bit(index);
  if (block.state <= State::kFree)
    change.stocked.at(static_cast<std::size_t>(block.state)) |= IndexSet::bit(index);
}

void MarkRegionSpace::apply(const Change& change) {
  const std::size_t node = node_of(IndexSet::kBits * change.group);
  for (std::size_t stock = 0; stock < stocks_.size(); ++stock) {
    IndexSet& stocked = stocks_.at(stock)[node];
    stocked.set_group(change.group,
                      (stocked.group(change.group) & ~change.blocks) | change.stocked.at(stock));
  }
  if (const std::uint64_t freed = change.stocked.back(); freed != 0) backing_.give_back(change.group, freed);
  totals_.add(change.totals);
}

void MarkRegionSpace::replace(std::size_t index, Block block) {
  Change change{index / IndexSet::kBits};
  replace(index, block, change);
  apply(change);
}

void MarkRegionSpace::set_state(std::size_t index, State state) {
  Block block = blocks_[index];
  block.state = state;
  replace(index, block);
}

}  // namespace gclab
