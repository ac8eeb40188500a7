// Tenured and PSMarkSweep: the whole heap marked and compacted by one thread. As in HotSpot they are one
// algorithm, and differ only in the policy around them. CMS's foreground compaction is the same.
#pragma once

#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

class GCLAB_API SerialMarkCompact final : public Old {
 public:
  explicit SerialMarkCompact(Generations& generations, Staff staff = Staff::kOne)
      : generations_{generations}, staff_{staff} {}

  void collect(CollectionScope& collection, DeadWood dead_wood) override;

 private:
  Generations& generations_;
  Staff staff_;
  std::uint64_t collections_ = 0;
};

}  // namespace gclab
