// Finds the heap's addresses. Where it lies decides how cheap compressed references are, so the modes are
// tried from the cheapest: unscaled below 4 GiB, zero-based within the reach of the shift, then heap-based.
#pragma once

#include <gclab/core/object/codec.hpp>
#include <gclab/core/os/mapping.hpp>

namespace gclab::detail {

struct Reservation {
  struct Request {
    Bytes size;
    bool compressed;
    Bytes object_alignment;
    Address floor;    ///< Of the modes that need no base.
    Bytes pool_page;  ///< Zero, or the size of the hugetlb pages to take.
    /// For a shared archive: what a slot that refers to the first byte must decode to, without a base.
    std::optional<Address> origin{};
    std::uintptr_t immediate_bits = 0;  ///< Only if it is not `compressed`.
  };

  /// Reservations start and end on a multiple of it. It is the only origin for compressed references.
  static constexpr Bytes kLeastAlignment = 2_MiB;

  /// Null if the system has too few addresses free, or the pool too few pages.
  static std::optional<Reservation> make(const Request& request);

  Mapping heap;
  /// Just below a heap-based heap, and never accessible: an object at the base would encode as null.
  Mapping guard;
  ReferenceFormat format;
};

}  // namespace gclab::detail
