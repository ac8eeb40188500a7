// How room is handed out for copies, and how an old generation that has holes takes over its allocation.
#pragma once

#include <gclab/core/events/events.hpp>

namespace gclab {

/// A source of room for the objects that workers copy, which they record themselves.
class Promoter {
 public:
  virtual ~Promoter() = default;

  /// Room for one object of `minimum` bytes, or for more, up to `preferred`. Empty if there is none.
  virtual Span claim(Bytes minimum, Bytes preferred) = 0;
  /// Takes back the end of a claim.
  virtual void give_back(Span unused) = 0;
};

enum class Growth : std::uint8_t { kNone, kAllowed };

class OldAllocator {
 public:
  virtual ~OldAllocator() = default;

  // Any thread.

  /// Room for one object, recorded.
  virtual Span allocate(Bytes size, Growth growth) = 0;
  virtual void describe(SpaceUsage& usage) const = 0;

  // Around an evacuation.

  /// True if the promoters may hand out room below the present top.
  virtual bool begin_promotion(unsigned workers) = 0;
  virtual Promoter& promoter(unsigned worker) = 0;
  /// Leaves the space walkable.
  virtual void end_promotion() = 0;
};

}  // namespace gclab
