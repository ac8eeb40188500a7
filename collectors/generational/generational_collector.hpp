// A collector of three parts: how the young generation is collected, how the whole heap is, and the policy
// that decides when. Each is built from the Generations that they share.
#pragma once

#include <gclab/collectors/generational/generations.hpp>

namespace gclab {

class Young {
 public:
  virtual ~Young() = default;
  /// False if promotion failed.
  virtual bool collect(CollectionScope& collection) = 0;
};

/// Whether a full collection may leave dead objects in place to save moving the live ones.
enum class DeadWood : std::uint8_t { kAllowed, kNone };

class Old {
 public:
  virtual ~Old() = default;
  /// Collects the whole heap.
  virtual void collect(CollectionScope& collection, DeadWood dead_wood) = 0;
};

/// `Policy` has Collector's allocate() and collect(): the ladder of attempts before out-of-memory.
template <std::derived_from<Young> YoungPart, std::derived_from<Old> OldPart, class Policy>
class GenerationalCollector final : public Collector {
 public:
  explicit GenerationalCollector(HeapContext& heap) : generations_{heap} {}

  Barrier barrier() const override { return generations_.old().barrier(); }
  HeapUsage usage() const override { return generations_.usage(); }
  Span allocate(const Allocation& request) override { return policy_.allocate(request); }
  Span collect(Pause& pause, const Allocation& pending) override {
    const Eden::Joined eden{generations_.young().eden()};
    return policy_.collect(pause, pending);
  }

 private:
  Generations generations_;
  YoungPart young_{generations_};
  OldPart old_{generations_};
  Policy policy_{generations_, young_, old_};
};

}  // namespace gclab
