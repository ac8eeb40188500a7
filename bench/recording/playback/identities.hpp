// How a replayed object holds its Identity, and the digest of a graph of them.
//
// A doubtful object's stamp is 0. A doubtful array of references holds itself in its last slot, which is
// spare.
#pragma once

#include <cstring>
#include <span>

#include <gclab/bench/recording/file/operations.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::recording {

/// No Java object is one: a java.lang.ref.Reference is a record whose slot 0 holds one.
inline bool is_reference_object(Ref object) { return Mutator::kind(object) >= Kind::kSoft; }

class Identities {
 public:
  explicit Identities(Mutator& mutator);

  std::size_t spare_slots() const { return spare_slots_; }

  /// Not for an array of references.
  void stamp(Ref object, Identity identity) const {
    std::memcpy(mutator_.bytes(object).data(), &identity, sizeof identity);
  }

  void doubt(Ref object) const {
    if (Mutator::kind(object) != Kind::kReferenceArray) return stamp(object, 0);
    mutator_.store(object, mutator_.reference_count(object) - 1, object);
  }

  Identity of(Ref object) const {
    if (!object || is_reference_object(object)) return 0;
    if (Mutator::kind(object) == Kind::kReferenceArray) {
      const std::size_t slots = mutator_.reference_count(object);
      return mutator_.load(object, slots - 1)
                 ? 0
                 : identity_of_references(static_cast<std::uint32_t>(slots - spare_slots_));
    }
    Identity identity = 0;
    std::memcpy(&identity, mutator_.bytes(object).data(), sizeof identity);
    return identity;
  }

  /// Not a safepoint.
  std::uint64_t digest(std::span<const Ref> roots) const;

 private:
  Mutator& mutator_;
  std::size_t spare_slots_;
};

}  // namespace gclab::bench::recording
