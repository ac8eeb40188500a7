// UseAdaptiveGCBoundary: moves the line between the old generation's reservation and the young one's.
//
//   | old ######....  | eden ......   | survivor | survivor |
//                   <- ->
//
// No object moves for it. Eden is empty, or hands its objects to the old generation where they lie. The
// survivor spaces are at the far end, and only shrink if they must.
#pragma once

#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

/// In a pause, after a collection. Each step goes as far as it can, and reports what it did.
class Boundary {
 public:
  explicit Boundary(Generations& generations) : generations_{generations} {}

  /// The most that the old generation can come to have.
  Bytes old_limit() const { return young_.highest_bottom() - old_.reserved().start; }

  /// Raises the old generation's reservation to `wanted`, and commits it. Does nothing unless eden is empty.
  void give_to_old(Bytes wanted, const char* reason, SizingReport& report);
  /// Lowers it to `kept`, or to its objects. Does nothing unless eden is empty.
  void give_to_young(Bytes kept, const char* reason, SizingReport& report);
  /// Makes old objects of those in eden, if the old generation has no reserve left. What it had free becomes
  /// filler until the next full collection. False if nothing changed.
  bool absorb_eden(SizingReport& report);

 private:
  /// The young generation keeps its size if it can, and else its proportions.
  bool move_young_to(Address bottom);
  void move_old_to(Address end, const char* reason, SizingReport& report);

  Generations& generations_;
  OldSpace& old_ = generations_.old();
  YoungSpaces& young_ = generations_.young();
  Bytes grain_ = generations_.heap().sizes.alignment;
};

}  // namespace gclab
