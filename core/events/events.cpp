#include <algorithm>

#include <gclab/core/events/events.hpp>

namespace gclab {
namespace {

Bytes capacity_of(const SpaceUsage& space) { return space.range.size(); }
Bytes used_of(const SpaceUsage& space) { return space.used(); }

bool is_among(const SpaceUsage& space, SpaceRole role) { return space.role == role; }
bool is_among(const SpaceUsage& space, CountsAs total) { return space.role.counts_as == total; }

Bytes sum_over(const HeapUsage& usage, auto which, Bytes (*measure)(const SpaceUsage&)) {
  Bytes sum;
  for (const SpaceUsage& space : usage.spaces) {
    if (is_among(space, which)) sum += measure(space);
  }
  return sum;
}

}  // namespace

Bytes SpaceUsage::used() const {
  if (free_blocks) return range.size() - free_blocks->total();
  if (chunks.empty()) return top - range.start;
  Bytes sum;
  for (const ChunkUsage& chunk : chunks) sum += chunk.top - chunk.range.start;
  return sum;
}

Bytes HeapUsage::used(SpaceRole role) const { return sum_over(*this, role, used_of); }

Bytes HeapUsage::capacity(SpaceRole role) const { return sum_over(*this, role, capacity_of); }

Bytes HeapUsage::used(CountsAs total) const { return sum_over(*this, total, used_of); }

Bytes HeapUsage::capacity(CountsAs total) const { return sum_over(*this, total, capacity_of); }

std::optional<FreeBlocks> HeapUsage::free_blocks() const {
  for (const SpaceUsage& space : spaces) {
    if (is_among(space, CountsAs::kOld) && space.free_blocks) return space.free_blocks;
  }
  return std::nullopt;
}

std::uint64_t CollectionEvent::objects() const {
  std::uint64_t sum = 0;
  for (const WorkerFigures& worker : workers) sum += worker.objects;
  return sum;
}

void add_to(std::vector<Contention>& totals, const Contention& more) {
  const auto same = std::ranges::find(totals, std::string_view{more.name}, &Contention::name);
  if (same == totals.end()) return totals.push_back(more);
  same->writes += more.writes;
  same->seconds += more.seconds;
}

void add_to(std::vector<PhaseFigures>& totals, const PhaseFigures& more) {
  const auto same = std::ranges::find_if(totals, [&](const PhaseFigures& total) {
    return total.name == std::string_view{more.name} && total.is_parallel == more.is_parallel;
  });
  if (same == totals.end()) return totals.push_back(more);
  same->seconds += more.seconds;
  same->work_seconds += more.work_seconds;
}

std::vector<CollectionEvent> without_skipped(std::span<const CollectionEvent> collections) {
  std::vector<CollectionEvent> kept;
  double carried = 0;
  for (const CollectionEvent& collection : collections) {
    if (collection.skipped) {
      carried += collection.seconds;
      continue;
    }
    CollectionEvent& next = kept.emplace_back(collection);
    next.start_seconds -= carried;
    next.seconds += carried;
    for (WorkerFigures& worker : next.workers) worker.idle_seconds += carried;
    carried = 0;
  }
  return kept;
}

}  // namespace gclab
