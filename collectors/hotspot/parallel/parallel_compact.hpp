// ParallelCompact: all workers mark and compact the whole heap, above a dense prefix that is not worth
// moving.
#pragma once

#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

class ParallelCompact final : public Old {
 public:
  explicit ParallelCompact(Generations& generations) : generations_{generations} {}

  void collect(CollectionScope& collection, DeadWood dead_wood) override;

 private:
  Bytes dead_allowance(const Liveness& liveness) const;

  Generations& generations_;
  std::uint64_t collections_ = 0;
  std::uint64_t last_complete_ = 0;
};

}  // namespace gclab
