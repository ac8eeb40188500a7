// How threads race to move an object while the mutators run. Each makes a whole copy, and then tries to swing
// the header to it, so that no mutator ever waits for another thread.
//
// Invariant: the header changes once, to forwarded or to kept, and all go by that. Nobody writes to the object
// before it is kept, so the winning copy lacks no store.
#pragma once

#include <gclab/collectors/toolkit/trace/copy_payload.hpp>
#include <gclab/core/object/header.hpp>

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif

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

/// Copies the object to `room`, a little older. If another thread comes first, `room` becomes filler.
inline Ref race_to_copy(Ref object, Header header, Address room) {
  const Ref copy = Ref::at(room);
  // If the object is kept meanwhile, mutators may write to it. This copy has then lost.
#ifdef __SANITIZE_THREAD__
  AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
#endif
  detail::copy_payload(object, copy, header.size());
#ifdef __SANITIZE_THREAD__
  AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
#endif
  set_header(copy, header.older());
  const Ref place = settle(object, header, Header::forwarding_to(copy));
  if (place != copy) set_header(copy, Header::filler(header.size()));
  return place;
}

/// For a thread that has no room for a copy. Another may have had.
inline Ref race_to_keep(Ref object, Header header) { return settle(object, header, header.with_kept(true)); }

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
