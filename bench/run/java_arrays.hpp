// Arrays that are as large as Java's, so that eden fills at the same points as on a JVM.
//
// Java's array header has 16 bytes and gclab's 8. The difference is spare elements at the end, which stay
// zero; so indices are the same on both sides, and only lengths need these functions.
#pragma once

#include <span>

#include <gclab/gclab.hpp>

namespace gclab::bench::java {

inline constexpr Bytes kArrayPadding = 8_B;

template <class Element>
inline constexpr std::size_t kSpareElements = kArrayPadding.count / sizeof(Element);

inline std::size_t spare_slots(const Heap& heap) { return kArrayPadding / heap.reference_size(); }

Ref new_references(auto&& mutator, std::size_t length, Tag tag = 0) {
  return mutator.allocate_references(length + spare_slots(mutator.heap()), tag);
}

inline Ref new_references(Mutator& mutator, std::size_t length, Permanent where) {
  return mutator.allocate_references(length + spare_slots(mutator.heap()), 0, where);
}

/// Of an array of references.
inline std::size_t length(const Mutator& mutator, Operand array) {
  return mutator.reference_count(array) - spare_slots(mutator.heap());
}

template <class Element>
Ref new_array(auto&& mutator, std::size_t length, Tag tag = 0) {
  return mutator.template allocate_array<Element>(length + kSpareElements<Element>, tag);
}

template <class Element>
Ref new_array(Mutator& mutator, std::size_t length, Permanent where) {
  return mutator.allocate_array<Element>(length + kSpareElements<Element>, 0, where);
}

/// Stale after the next safepoint.
template <class Element>
std::span<Element> elements(Operand array) {
  const std::span padded = Mutator::elements<Element>(array);
  return padded.first(padded.size() - kSpareElements<Element>);
}

}  // namespace gclab::bench::java
