#include <algorithm>

#include <gclab/numa/detail/node_memory.hpp>
#include <gclab/numa/eden.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace {

/// Moving a boundary costs page faults, so it waits until a chunk is wrong by this fraction.
constexpr std::size_t kToleratedError = 16;

Bytes difference(Bytes a, Bytes b) { return std::max(a, b) - std::min(a, b); }

Span clipped(Span part, Span to) {
  return {std::clamp(part.start, to.start, to.end), std::clamp(part.end, to.start, to.end)};
}

}  // namespace

Eden::Eden(HeapContext& heap, Span range) : whole_{range}, heap_{heap}, nodes_{heap} {
  if (!nodes_.are_used()) return;
  shares_.emplace(nodes_.count(), *heap.flags.get<NumaFlags>().chunk_resize_weight);
  for (const Span part : wanted_layout()) {
    const unsigned node = nodes_.number(chunks_.size());
    Chunk& chunk = chunks_.emplace_back();
    chunk.node = node;
    chunk.bound = part;
    heap.placement->bind(part, node);
  }
  split();
  heap.wiring.reporters.emplace_back([this](MemoryReport& obtained) { report(obtained); });
}

Span Eden::claim_in_chunks(Bytes minimum, Bytes preferred) {
  if (!joined_) return claim_while_split(minimum, preferred);
  split();
  if (const Span memory = claim_while_split(minimum, preferred); !memory.empty()) return memory;
  // An object that no chunk holds may lie across several.
  join();
  changed_ = true;
  const Span memory = whole_.claim(minimum);
  own_chunk().allocated.fetch_add(memory.size().count, std::memory_order_relaxed);
  return memory;
}

Span Eden::claim_while_split(Bytes minimum, Bytes preferred, bool anywhere) {
  Chunk& own = own_chunk();
  Span memory = own.space.claim(minimum, preferred);
  if (anywhere || any_chunk_will_do_ || minimum > own.space.capacity() / 2) {
    for (auto other = chunks_.begin(); memory.empty() && other != chunks_.end(); ++other)
      memory = other->space.claim(minimum, preferred);
  }
  // Relaxed: it is a statistic.
  own.allocated.fetch_add(memory.size().count, std::memory_order_relaxed);
  return memory;
}

void Eden::join() {
  if (joined_) return;
  joined_ = true;
  whole_.clear();
  for (const Chunk& chunk : chunks_) {
    if (chunk.space.empty()) continue;
    has_gaps_ |= whole_.top() != chunk.space.bottom();
    fill({whole_.top(), chunk.space.bottom()});
    whole_.set_top(chunk.space.top());
  }
}

void Eden::split() {
  if (chunks_.empty() || !joined_) return;
  joined_ = false;
  has_gaps_ = false;
  if (!std::exchange(changed_, false)) return;
  any_chunk_will_do_ = !whole_.empty();
  if (whole_.empty()) resize_chunks();
  for (Chunk& chunk : chunks_) {
    chunk.space.reset(stretched(chunk, chunk.bound));
    chunk.space.set_top(std::clamp(whole_.top(), chunk.space.bottom(), chunk.space.end()));
  }
}

/// Until eden is next empty and divided afresh, the outer chunks have what it has gained at either end.
Span Eden::stretched(const Chunk& chunk, Span range) const {
  range = clipped(range, whole_.range());
  return {&chunk == &chunks_.front() ? whole_.bottom() : range.start,
          &chunk == &chunks_.back() ? whole_.end() : range.end};
}

Space& Eden::space_to_refill() {
  has_gaps_ = false;
  changed_ = true;
  return whole_;
}

void Eden::set_range(Span range) {
  const Span below{whole_.bottom(), std::clamp(range.start, whole_.bottom(), whole_.end())};
  const Span above{std::clamp(range.end, whole_.bottom(), whole_.end()), whole_.end()};
  range.start == whole_.bottom() ? whole_.set_end(range.end) : whole_.reset(range);
  changed_ = true;
  if (chunks_.empty()) return;
  const std::scoped_lock lock{rebinding_};
  for (Chunk& chunk : chunks_) chunk.bound = clipped(chunk.bound, range);
  heap_.placement->interleave(below);  // It may hold objects, so it keeps its pages.
  heap_.placement->interleave(above);
  heap_.memory.renew(above);
}

SpaceUsage Eden::usage(Span generation) const {
  SpaceUsage usage{SpaceRole::kEden, whole_.range(), whole_.top(), generation};
  for (const Chunk& chunk : chunks_) {
    const Span range = stretched(chunk, chunk.space.range());
    const Address top =
        !joined_ || has_gaps_ ? chunk.space.top() : std::clamp(whole_.top(), range.start, range.end);
    usage.chunks.push_back({chunk.node, range, top});
    if (top != range.start) usage.top = std::max(usage.top, top);
  }
  return usage;
}

std::vector<Span> Eden::wanted_layout() const {
  return shares_->divide(whole_.range(), heap_.memory.page_kind(), heap_.memory.page_size());
}

void Eden::resize_chunks() {
  std::vector<Bytes> latest;
  for (Chunk& chunk : chunks_) {
    const Bytes total{chunk.allocated.load(std::memory_order_relaxed)};
    latest.push_back(total - std::exchange(chunk.allocated_at_last_sample, total));
  }
  if (*heap_.flags.get<NumaFlags>().adaptive_chunks) shares_->sample(latest);

  const std::vector<Span> wanted = wanted_layout();
  const bool close_enough = Span{chunks_.front().bound.start, chunks_.back().bound.end} == whole_.range() &&
                            std::ranges::equal(chunks_, wanted, [](const Chunk& chunk, Span range) {
                              return difference(chunk.bound.size(), range.size()) <=
                                     std::max(range.size(), chunk.bound.size()) / kToleratedError;
                            });
  if (close_enough) return;
  const std::scoped_lock lock{rebinding_};
  for (std::size_t index = 0; index < chunks_.size(); ++index) rebind(chunks_[index], wanted[index]);
}

/// Binding moves no page, so those that the chunk gains are swapped for new ones.
void Eden::rebind(Chunk& chunk, Span range) {
  const Span before = std::exchange(chunk.bound, range);
  heap_.placement->bind(range, chunk.node);
  heap_.memory.renew({range.start, std::clamp(before.start, range.start, range.end)});
  heap_.memory.renew({std::clamp(before.end, range.start, range.end), range.end});
}

void Eden::report(MemoryReport& obtained) const {
  const std::scoped_lock lock{rebinding_};
  for (const Chunk& chunk : chunks_) {
    const bool bound = !chunk.bound.empty() && heap_.placement->topology().is_this_machine() &&
                       detail::preferred_node(chunk.bound.start) == chunk.node &&
                       detail::preferred_node(chunk.bound.end - kWord) == chunk.node;
    obtained.eden_chunks.push_back(
        {chunk.node, bound, chunk.bound, {chunk.allocated.load(std::memory_order_relaxed)}});
  }
}

}  // namespace gclab
