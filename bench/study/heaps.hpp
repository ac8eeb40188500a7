// An entry of a study's `heaps`, and what it comes to for one input.
#pragma once

#include <gclab/bench/study/setup.hpp>

namespace gclab::bench::study {

/// A multiple of the input's minimum heap, a size, or with neither what `gclab workloads` recommends.
struct HeapChoice {
  /// Throws ConfigError.
  static HeapChoice named(const Item& item);

  bool is_recommended() const { return !multiple && !size; }
  /// Null for a multiple.
  std::optional<Bytes> size_for(const Input& input) const;
  /// Those that divide it, if it has any.
  Words flags_for(const Input& input) const;

  std::string label;
  std::optional<double> multiple;
  std::optional<Bytes> size;
};

}  // namespace gclab::bench::study
