#include <array>

#include <gclab/core/events/events.hpp>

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
  constexpr std::array kNames{"young", "full", "initial_mark", "remark", "mixed", "cleanup"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Cause cause) {
  constexpr std::array kNames{"Allocation Failure",
                              "System.gc()",
                              "Ergonomics",
                              "GCLocker Initiated GC",
                              "CMS Initial Mark",
                              "CMS Final Remark",
                              "Permanent Generation Full",
                              "Last ditch collection",
                              "G1 Evacuation Pause",
                              "G1 Humongous Allocation",
                              "G1 Concurrent Cycle",
                              "ScavengeAlot",
                              "FullGCAlot"};
  return kNames.at(static_cast<std::size_t>(cause));
}

Bytes SpaceUsage::used() const {
  if (free_blocks) return range.size() - free_blocks->total();
  if (chunks.empty()) return top - range.start;
  Bytes sum;
  for (const ChunkUsage& chunk : chunks) sum += chunk.top - chunk.range.start;
  return sum;
}

Bytes HeapUsage::used(SpaceRole role) const { return total(*this, role, used_of); }

Bytes HeapUsage::capacity(SpaceRole role) const { return total(*this, role, capacity_of); }

Bytes HeapUsage::young_used() const { return used(SpaceRole::kEden) + used(SpaceRole::kFrom); }

Bytes HeapUsage::young_capacity() const { return capacity(SpaceRole::kEden) + capacity(SpaceRole::kFrom); }

Bytes HeapUsage::old_used() const { return used(SpaceRole::kOld); }

Bytes HeapUsage::old_capacity() const { return capacity(SpaceRole::kOld); }

std::optional<FreeBlocks> HeapUsage::free_blocks() const {
  for (const SpaceUsage& space : spaces) {
    if (space.role == SpaceRole::kOld && space.free_blocks) return space.free_blocks;
  }
  return std::nullopt;
}

std::uint64_t CollectionEvent::objects() const {
  std::uint64_t sum = 0;
  for (const WorkerFigures& worker : workers) sum += worker.objects;
  return sum;
}

}  // namespace gclab
