// The two parts of a generational collector. `--collector Young+Old` pairs a plug-in's with a built-in one,
// or with another plug-in's. Both work on the same Generations, and HotSpot's policy decides when.
#pragma once

#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

class Young : public Part<Young, Generations> {
 public:
  static constexpr const char* kKind = "young generation";

  /// Empties eden and the from-space, as Generations::scavenge() does. False if promotion failed.
  virtual bool collect(CollectionScope& collection) = 0;
};

/// Whether a full collection may leave dead objects in place to save moving the live ones.
enum class DeadWood : std::uint8_t { kAllowed, kNone };

class Old : public Part<Old, Generations> {
 public:
  static constexpr const char* kKind = "old generation";

  /// Collects the whole heap, as Generations::compact() does.
  virtual void collect(CollectionScope& collection, DeadWood dead_wood) = 0;
};

}  // namespace gclab
