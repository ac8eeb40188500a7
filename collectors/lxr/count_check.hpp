// For the verifier: recomputes the counts from the heap, at the end of a collection.
#pragma once

#include "parts.hpp"

namespace gclab::lxr {

struct CountCheck {
  /// A trace's sweep frees objects without decrements. Until there has been one, no count may be too high.
  bool allows_excess;
  /// That sweep is still to come, so what is unmarked no longer counts.
  bool only_marked;

  /// What is wrong, or nothing.
  std::string run(const Parts& parts) const;
};

}  // namespace gclab::lxr
