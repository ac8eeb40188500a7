// A mark bit for each word of a range of addresses, kept only for the stretches in which one was set.
#pragma once

#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::bench::hprof {

class SparseMarks {
 public:
  explicit SparseMarks(Span range) : start_{range.start}, stretches_(range.size() / kStretch + 1) {}

  /// False if it was marked before.
  bool mark(Ref object) {
    const std::size_t word = (object.address() - start_) / kWord;
    std::vector<bool>& stretch = stretches_[word / kStretchWords];
    if (stretch.empty()) stretch.resize(kStretchWords);
    if (stretch[word % kStretchWords]) return false;
    stretch[word % kStretchWords] = true;
    return true;
  }

  bool is_marked(Ref object) const {
    const std::size_t word = (object.address() - start_) / kWord;
    const std::vector<bool>& stretch = stretches_[word / kStretchWords];
    return !stretch.empty() && stretch[word % kStretchWords];
  }

 private:
  static constexpr Bytes kStretch = 4_MiB;
  static constexpr std::size_t kStretchWords = kStretch / kWord;

  Address start_;
  std::vector<std::vector<bool>> stretches_;
};

}  // namespace gclab::bench::hprof
