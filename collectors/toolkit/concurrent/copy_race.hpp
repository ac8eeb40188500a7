// How threads race to move an object while the mutators run. Each makes a whole copy, and then tries to swing
// the header to it, so that no mutator ever waits for another thread.
//
// Invariant: the header changes once, to forwarded or to kept, and all go by that. Nobody writes to the
// object before it is kept, so the winning copy lacks no store.
#pragma once

#include <gclab/collectors/toolkit/trace/copy_payload.hpp>
#include <gclab/core/base/build_traits.hpp>
#include <gclab/core/object/codec.hpp>

// NOLINTBEGIN(readability-identifier-naming): they are ThreadSanitizer's.
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
// NOLINTEND(readability-identifier-naming)

namespace gclab {

/// Where the object now is, by a header from published_header(). Null if that is still open.
inline Ref settled_place(Ref object, Header header) {
  return header.is_forwarded() ? header.forwardee() : header.is_kept() ? object : Ref{};
}

/// Returns where the object now is, whoever won.
inline Ref settle(Ref object, Header expected, Header desired) {
  // Release, paired with published_header() and with a loser here: whoever learns of the copy finds it whole.
  std::uint64_t found = expected.bits();
  const bool won = atomic_header(object).compare_exchange_strong(
      found, desired.bits(), std::memory_order_acq_rel, std::memory_order_acquire);
  return settled_place(object, won ? desired : Header{found});
}

/// The first half of a race: a copy that is a little older, and that nobody else knows of.
inline void prepare_copy(Ref object, Header header, Ref copy) {
  // If the object is kept meanwhile, mutators may write to it. This copy has then lost.
  if constexpr (kHasThreadSanitizer) AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  detail::copy_payload(object, copy, header.size());
  if constexpr (kHasThreadSanitizer) AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
  set_header(copy, header.older());
}

/// The second half, before the thread's next safepoint. If another came first, the copy becomes filler.
inline Ref publish_copy(Ref object, Header header, Ref copy) {
  const Ref place = settle(object, header, Header::forwarding_to(copy));
  if (place != copy) set_header(copy, Header::filler(header.size()));
  return place;
}

/// For a thread that has no room for a copy. Another may have had.
inline Ref race_to_keep(Ref object, Header header) { return settle(object, header, header.with_kept(true)); }

/// Makes a slot that was found to hold `object` lead to its `place`. If a mutator has stored there since, or
/// has healed the slot, that stays.
template <class Codec>
void heal_slot(const Codec& codec, typename Codec::Slot& slot, Ref object, Ref place) {
  // Release, paired with load_slot(): whoever finds the copy here never reads the old header.
  typename Codec::Slot found = codec.encode(object);
  std::atomic_ref{slot}.compare_exchange_strong(found, codec.encode(place), std::memory_order_release,
                                                std::memory_order_relaxed);
}

/// Applies `change(Header)` to the header of an object that stays, while mutators may give it a hash.
template <class Change>
void change_header(Ref object, Change change) {
  // Relaxed: a read-modify-write passes on what the hash's store released.
  std::uint64_t found = header_of(object).bits();
  while (!atomic_header(object).compare_exchange_weak(found, change(Header{found}).bits(),
                                                      std::memory_order_relaxed))
    continue;
}

}  // namespace gclab
