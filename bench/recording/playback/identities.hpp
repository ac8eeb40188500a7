// How a replayed object holds its Identity, and the digest of a graph of them.
//
// A doubtful object's stamp is 0. A doubtful array of references holds itself in its last slot, which is
// spare.
#pragma once

#include <cstring>
#include <span>

#include <gclab/bench/recording/file/operations.hpp>
#include <gclab/bench/run/java_arrays.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::recording {

class Identities {
 public:
  explicit Identities(const Heap& heap) : spare_slots_{java::spare_slots(heap)} {}

  std::size_t spare_slots() const { return spare_slots_; }

  /// Not for an array of references.
  static void stamp(const Mutator& mutator, Ref object, Identity identity) {
    std::memcpy(mutator.bytes(object).data(), &identity, sizeof identity);
  }

  static void doubt(const Mutator& mutator, Ref object) {
    if (Mutator::kind(object) != Kind::kReferenceArray) return stamp(mutator, object, 0);
    mutator.store(object, mutator.reference_count(object) - 1, object);
  }

  /// A java.lang.ref.Reference is a record whose slot 0 holds a reference object, and that has none.
  Identity of(const Mutator& mutator, Ref object) const {
    if (!object || header_of(object).is_reference_object()) return 0;
    if (Mutator::kind(object) == Kind::kReferenceArray) {
      const std::size_t slots = mutator.reference_count(object);
      return mutator.load(object, slots - 1)
                 ? 0
                 : identity_of_references(static_cast<std::uint32_t>(slots - spare_slots_));
    }
    Identity identity = 0;
    std::memcpy(&identity, mutator.bytes(object).data(), sizeof identity);
    return identity;
  }

  /// Not a safepoint.
  std::uint64_t digest(Mutator& mutator, std::span<const Ref> roots) const;

 private:
  std::size_t spare_slots_;
};

}  // namespace gclab::bench::recording
