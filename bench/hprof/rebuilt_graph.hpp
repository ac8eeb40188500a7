// A dump's objects in a heap, garbage included, in the order of their addresses in the dumped process.
// Its classes come from the shared archive, or go to the permanent generation, if the heap has either.
//
// Invariant: the heap holds the dump's objects and no others. All are allocated before the first is filled
// in, so a collection during loading finds only null slots, and filling in crosses no safepoint.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gclab/bench/hprof/object_index.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

class RebuiltGraph {
 public:
  /// Throws DumpError and OutOfMemory.
  RebuiltGraph(Mutator& mutator, ByteInput& input, const ObjectIndex& index);

  /// By ascending id.
  std::span<const Ref> roots() const { return roots_; }
  std::uint64_t dangling_references() const { return dangling_references_; }
  std::uint64_t shared_classes() const { return shared_classes_; }

 private:
  void allocate_objects(Mutator& mutator, const ByteInput& input, const ObjectIndex& index);
  void keep_only(const std::vector<bool>& is_root);

  std::vector<Ref> roots_;  ///< While loading, every object, by number.
  RootSource source_;
  std::uint64_t dangling_references_ = 0;
  std::uint64_t shared_classes_ = 0;
};

}  // namespace gclab::bench::hprof
