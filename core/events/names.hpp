// What events call a collection, its cause and a space. A collector declares its own as constants:
//
//   inline constexpr CollectionKind kFlip{"flip"};
//   inline constexpr Cause kLogFull{"Log Full"};
//   inline constexpr SpaceRole kLargeObjects{"large_objects"};
//
// Two are equal if their names are. A name is a literal, since sinks keep it beyond the heap.
#pragma once

#include <cstdint>
#include <string_view>

namespace gclab {

struct CollectionKind {
  std::string_view name;
  /// It collects the young generation, and counts among the young collections. A kind that is neither this
  /// nor kFull counts as a pause of a concurrent or incremental cycle.
  bool is_young = false;

  static const CollectionKind kYoung, kFull;

  friend constexpr bool operator==(CollectionKind a, CollectionKind b) { return a.name == b.name; }
};

inline constexpr CollectionKind CollectionKind::kYoung{.name = "young", .is_young = true};
inline constexpr CollectionKind CollectionKind::kFull{"full"};

struct Cause {
  std::string_view name;

  /// Those for which the heap itself asks for a collection.
  static const Cause kAllocationFailure, kExplicit, kGcLocker, kScavengeALot, kFullGcALot;

  friend constexpr bool operator==(Cause, Cause) = default;
};

inline constexpr Cause Cause::kAllocationFailure{"Allocation Failure"};
inline constexpr Cause Cause::kExplicit{"System.gc()"};
inline constexpr Cause Cause::kGcLocker{"GCLocker Initiated GC"};
inline constexpr Cause Cause::kScavengeALot{"ScavengeAlot"};
inline constexpr Cause Cause::kFullGcALot{"FullGCAlot"};

/// The total that a space counts in. The heap's size and use are those of the first two.
enum class CountsAs : std::uint8_t {
  kYoung,
  kOld,
  kCopyReserve,  ///< Empty between collections.
  kApart,        ///< Outside the heap's maximum, with a limit of its own.
  kArchive
};

struct SpaceRole {
  std::string_view name;
  CountsAs counts_as = CountsAs::kOld;

  static const SpaceRole kEden, kFrom, kTo, kOld, kSharedReadOnly, kSharedReadWrite;

  friend constexpr bool operator==(SpaceRole a, SpaceRole b) { return a.name == b.name; }
};

inline constexpr SpaceRole SpaceRole::kEden{"eden", CountsAs::kYoung};
inline constexpr SpaceRole SpaceRole::kFrom{"from", CountsAs::kYoung};
inline constexpr SpaceRole SpaceRole::kTo{"to", CountsAs::kCopyReserve};
inline constexpr SpaceRole SpaceRole::kOld{"old"};
inline constexpr SpaceRole SpaceRole::kSharedReadOnly{"ro", CountsAs::kArchive};
inline constexpr SpaceRole SpaceRole::kSharedReadWrite{"rw", CountsAs::kArchive};

constexpr std::string_view name_of(CollectionKind kind) { return kind.name; }
constexpr std::string_view name_of(Cause cause) { return cause.name; }

}  // namespace gclab
