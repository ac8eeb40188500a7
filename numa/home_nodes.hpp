// The nodes that a heap keeps an eden for, numbered from 0, and the one that a thread should allocate on.
// Without UseNUMA there is one, and the topology is not read.
#pragma once

#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/heap_context.hpp>

namespace gclab {

class GCLAB_API HomeNodes {
 public:
  explicit HomeNodes(HeapContext& heap);

  bool are_used() const { return !numbers_.empty(); }
  unsigned count() const { return are_used() ? static_cast<unsigned>(numbers_.size()) : 1; }
  /// The system's, if they are used.
  unsigned number(std::size_t node) const { return numbers_[node]; }
  /// For the calling thread, which may be elsewhere by the time it looks. An unknown CPU gets 0.
  unsigned here() const;

 private:
  std::vector<unsigned> numbers_;
  std::vector<unsigned> by_cpu_;
};

}  // namespace gclab
