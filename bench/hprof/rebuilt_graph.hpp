// A dump's objects in a heap, garbage included, in the order of their addresses in the dumped process.
// Its classes come from the shared archive, or go to the permanent generation, if the heap has either.
//
// Invariant: the heap holds the dump's objects, the proxies of its references (tags.hpp), and no others. All
// are roots until loading ends, so a collection meanwhile frees and clears nothing. Filling in the objects
// crosses no safepoint.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gclab/bench/hprof/liveness.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

/// The most that a dump takes in a heap: as if each of its references were active.
Bytes size_in_heap(const ObjectIndex& index, Bytes reference_size, Bytes alignment);

class RebuiltGraph {
 public:
  /// Throws DumpError and OutOfMemory.
  RebuiltGraph(Mutator& mutator, ByteInput& input, const ObjectIndex& index,
               std::optional<Unreachable> fate = {});

  /// By ascending id.
  std::span<const Ref> roots() const { return roots_; }
  const Liveness& liveness() const { return liveness_; }
  /// Of all that was loaded.
  Bytes size() const { return size_; }
  std::uint64_t dangling_references() const { return dangling_references_; }
  std::uint64_t shared_classes() const { return shared_classes_; }

 private:
  void allocate_objects(Mutator& mutator, const ByteInput& input, const ObjectIndex& index);
  void add_proxies(Mutator& mutator, const ObjectIndex& index, const Links& links,
                   const std::vector<bool>& is_live);
  void keep_only(const std::vector<bool>& is_root);

  std::vector<Ref> roots_;  ///< While loading, every object, by number.
  RootSource source_;
  ReferenceQueue to_finalize_;  ///< Never polled: no finalizer runs, so what awaits one stays.
  Liveness liveness_;
  Bytes size_;
  std::uint64_t dangling_references_ = 0;
  std::uint64_t shared_classes_ = 0;
};

}  // namespace gclab::bench::hprof
