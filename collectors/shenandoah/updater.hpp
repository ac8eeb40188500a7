// After an evacuation: makes every live slot lead to the copy, and brings the old slots' cards up to date.
//
// Invariant: every live object of a condemned region is forwarded or kept. What mutators allocate or store
// from the start of the evacuation needs no updating.
#pragma once

#include "parts.hpp"
#include "sieve.hpp"

namespace gclab::shenandoah {

class Updater {
 public:
  explicit Updater(Parts& parts) : parts_{parts} {}

  /// A young region in which all objects are live, and lie end to end.
  void add_whole(Region& region);
  /// A young region, for its marked objects.
  void add_marked(Region& region);
  /// All old regions that stay: their dirty cards, or else all of their slots.
  void add_old(bool all_slots);
  /// True when all that is done.
  bool step(const CycleStep& step);

 private:
  template <class Codec>
  bool step(const Codec& codec, const CycleStep& step);
  template <class Codec>
  void heal(Codec codec, typename Sieve<Codec>::Batch batch, bool holders_are_old) const;

  Parts& parts_;
  RegionPackets whole_;
  RegionPackets marked_;
  RegionPackets slots_;  ///< Of humongous objects.
  RegionPackets old_;
  bool takes_all_slots_ = false;
  std::vector<Ref> kept_;  ///< Yet to be updated.
};

}  // namespace gclab::shenandoah
