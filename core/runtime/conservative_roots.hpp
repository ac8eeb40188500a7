// The objects that the mutators' stacks and the ConservativeRanges point into. They are found once, before
// the collector's part of a pause, and are roots and pinned for all of it.
#pragma once

#include <span>
#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

struct Runtime;

class ConservativeRoots {
 public:
  explicit ConservativeRoots(Runtime& runtime);

  bool are_used() const { return are_used_; }
  /// With the world stopped and the TLABs retired.
  void find();
  /// Ascending, and each once.
  std::span<Ref> objects() { return objects_; }

 private:
  Runtime& runtime_;
  bool are_used_;
  std::vector<Address> words_;
  std::vector<Ref> objects_;
};

}  // namespace gclab::detail
