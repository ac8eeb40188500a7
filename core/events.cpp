#include <array>

#include <gclab/core/events.hpp>

namespace gclab {
namespace {

Bytes capacity_of(const SpaceUsage& space) { return space.range.size(); }
Bytes used_of(const SpaceUsage& space) { return space.used(); }

Bytes total(const HeapUsage& usage, SpaceRole role, Bytes (*measure)(const SpaceUsage&)) {
  Bytes sum;
  for (const SpaceUsage& space : usage.spaces) {
    if (space.role == role) sum += measure(space);
  }
  return sum;
}

}  // namespace

std::string_view name_of(CollectionKind kind) {
  constexpr std::array kNames{"young", "full", "initial_mark", "remark"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Cause cause) {
  constexpr std::array kNames{"Allocation Failure",    "System.gc()",      "Ergonomics",
                              "GCLocker Initiated GC", "CMS Initial Mark", "CMS Final Remark"};
  return kNames.at(static_cast<std::size_t>(cause));
}

Bytes SpaceUsage::used() const {
  if (free_blocks) return range.size() - free_blocks->total();
  if (chunks.empty()) return top - range.start;
  Bytes sum;
  for (const ChunkUsage& chunk : chunks) sum += chunk.top - chunk.range.start;
  return sum;
}

Bytes HeapUsage::young_used() const {
  return total(*this, SpaceRole::kEden, used_of) + total(*this, SpaceRole::kFrom, used_of);
}

Bytes HeapUsage::young_capacity() const {
  return total(*this, SpaceRole::kEden, capacity_of) + total(*this, SpaceRole::kFrom, capacity_of);
}

Bytes HeapUsage::old_used() const { return total(*this, SpaceRole::kOld, used_of); }

Bytes HeapUsage::old_capacity() const { return total(*this, SpaceRole::kOld, capacity_of); }

std::optional<FreeBlocks> HeapUsage::free_blocks() const {
  for (const SpaceUsage& space : spaces) {
    if (space.free_blocks) return space.free_blocks;
  }
  return std::nullopt;
}

std::uint64_t CollectionEvent::objects() const {
  std::uint64_t sum = 0;
  for (const WorkerFigures& worker : workers) sum += worker.objects;
  return sum;
}

}  // namespace gclab
