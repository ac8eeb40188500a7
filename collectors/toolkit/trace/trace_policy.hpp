// What a collector tells trace() about each object. A policy derives from TracePolicy, and hides the members
// that it needs. It is a template argument, so they are inlined, and each worker has a copy of it.
//
// It must have one member:
//
//   Fate fate_of(Ref object) const;    // By its address, and the same throughout the trace. Never of null.
//
// Only kCopy may change meanwhile, and only to kPin.
#pragma once

#include <gclab/collectors/toolkit/spaces/plab.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

enum class Fate : std::uint8_t {
  kSkip,  ///< It counts as live, and its slots are not followed.
  kMark,  ///< It stays, and the policy keeps its mark.
  kCopy,  ///< It moves to a PLAB. If that finds no room, it is pinned.
  kPin,   ///< It stays, and the trace keeps its mark.
};

struct Plabs {
  Plab survivors{};
  Plab promoted{};  ///< For the objects of the tenuring age, and for those that do not fit in the first.
};

struct TracePolicy {
  /// No plain object is marked or pinned, so the fast path need not ask.
  static constexpr bool kCopiesAllPlain = false;
  /// Most fates are Fate::kMark, so objects are prefetched only to be read.
  static constexpr bool kMostlyMarks = false;
  /// The collector itself clears the `kept` bit in the headers of pinned objects, after the trace.
  static constexpr bool kClearsKeptBits = false;

  /// Tells each copy of the policy which worker has it.
  static void begin(Worker& /*worker*/) {}
  /// For a young collection that also condemns old objects. They are no survivors, and a copy stays old.
  static bool was_old(Ref /*object*/) { return false; }

  // For Fate::kCopy.

  static Plabs plabs(unsigned /*worker*/) { return {}; }
  /// Whatever its age.
  static bool promotes(Ref /*object*/) { return false; }
  /// Its payload may not be there yet.
  static void note_copy(Ref /*copy*/, Bytes /*size*/, bool /*promoted*/) {}
  /// With that, for a policy that keeps something about each object in a table.
  static void note_move(Ref /*original*/, Ref /*copy*/) {}
  /// Once for each object, and for Fate::kPin too.
  static void note_pinned(Ref /*object*/, Header /*header*/) {}

  // For Fate::kMark.

  /// True for the one worker that marks it first.
  static bool try_mark(Ref /*object*/, Header /*header*/) { return false; }
  static bool is_marked(Ref /*object*/) { return false; }
  /// False for an object whose slots are among the roots anyway.
  static bool scans(Ref /*object*/) { return true; }

  /// For each slot that the trace follows to an object that is not skipped, with what it now holds.
  /// The slots of reference objects count too, unless they are cleared.
  static void note_slot(Address /*slot*/, Ref /*target*/) {}
  /// After the worker's last phase.
  static void finish() {}

  // A policy may also have `bool follows(Address slot, Ref target) const`. It is asked once about each slot
  // that a traced object has and that is not null, and must be false if the target is skipped. A slot that is
  // not followed stays as it is. `bool is_due(Slot value, Slot* slot) const` is the same without decoding.
};

namespace detail {

// A trace's task is the address of a slot that is due.

template <class Codec>
Ref target_of(const Codec& codec, Task slot) {
  return codec.decode_non_null(*Address{slot}.as<typename Codec::Slot>());
}

template <class Codec, class Policy>
void redirect(const Codec& codec, Policy& policy, Task slot, Ref target) {
  *Address{slot}.as<typename Codec::Slot>() = codec.encode(target);
  policy.note_slot(Address{slot}, target);
}

template <class Codec, class Policy, class Slot>
bool is_due(const Codec& codec, const Policy& policy, Slot value, Slot* slot) {
  if constexpr (requires { policy.is_due(value, slot); }) {
    return policy.is_due(value, slot);
  } else if constexpr (requires { policy.follows(Address{}, Ref{}); }) {
    return value != 0 && policy.follows(Address::of(slot), codec.decode_non_null(value));
  } else {
    return value != 0 && policy.fate_of(codec.decode_non_null(value)) != Fate::kSkip;
  }
}

}  // namespace detail
}  // namespace gclab
