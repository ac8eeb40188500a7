// The recorded program's graph, as of the latest snapshot, and a shortest path to each object in it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <gclab/bench/recording/file/operations.hpp>
#include <gclab/bench/recording/observations.hpp>

namespace gclab::bench::recording {

struct ShadowObject {
  std::uint64_t bytes = 0;
  std::unique_ptr<Id[]> targets;
  std::uint32_t shape = 0;
  std::uint32_t length = 0;
  std::uint32_t slot_count = 0;
  Identity identity = 0;
  std::uint32_t interval = 0;  ///< The number of the one in which it was born,
  std::uint32_t moment = 0;    ///< after how many of that one's births it exists,
  float phase = 0;             ///< and after what share of its bytes.
  Strength strength = Strength::kStrong;

  std::span<Id> slots() const { return {targets.get(), slot_count}; }
  Strength strength_of(std::uint32_t slot) const { return slot == 0 ? strength : Strength::kStrong; }
};

/// By Id. A dead object's entry stays until its Id is taken again.
using ShadowHeap = std::vector<ShadowObject>;

enum class Reach : std::uint8_t {
  kNone,
  kSoft,      ///< Doubtful, and not strongly reachable.
  kRegained,  ///< Strongly reachable, but doubtful or behind what is.
  kSure,
};

/// The last step of one.
struct Path {
  Id parent = kNull;  ///< Null for a root.
  std::uint32_t slot = 0;
  Reach reach = Reach::kNone;
};

/// Invariant: every live object has a path, and a sure object's passes through sure objects alone.
struct Paths {
  std::vector<Path> to;  ///< By Id.
  std::vector<Id> roots;
  std::uint64_t digest = 0;
  std::vector<Id> newly_doubtful;
  std::uint64_t strong_bytes = 0;

  bool reaches(Id id) const { return id < to.size() && to[id].reach != Reach::kNone; }
  bool is_doubtful(Id id) const { return reaches(id) && to[id].reach != Reach::kSure; }
  bool is_root(Id id) const { return reaches(id) && to[id].parent == kNull; }
};

/// For the snapshot that ends `interval`, whose births and stores the heap has. What lives although no
/// reported root reaches it is held by the JVM itself, and gives further roots.
Paths find_paths(const ShadowHeap& heap, const Paths& before, const Interval& interval);

}  // namespace gclab::bench::recording
