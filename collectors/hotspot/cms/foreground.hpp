// A full collection under CMS. The background thread has yielded to its pause, and finds afterwards that its
// cycle is gone. It compacts the whole heap, or if the flags allow, marks and sweeps the old generation.
#pragma once

#include "cycle.hpp"

namespace gclab::cms {

class Foreground final : public Old {
 public:
  Foreground(Cycle& cycle, std::function<bool()> young_collection_will_fail);

  /// DeadWood::kNone is the last try before out-of-memory. None is left in either case.
  void collect(CollectionScope& collection, DeadWood dead_wood) override;

 private:
  bool should_compact(Cause cause) const;

  Cycle& cycle_;
  std::function<bool()> young_collection_will_fail_;
  Staff staff_;
  SerialMarkCompact compaction_;
};

}  // namespace gclab::cms
