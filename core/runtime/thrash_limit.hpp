// Bounds the time that a nearly full heap can spend collecting, under any collector. HotSpot's overhead limit
// covers only two, and its others go on for as long as each collection frees one object.
//
// It counts bytes and reads no clock.
#pragma once

#include <algorithm>

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

class ThrashLimit {
 public:
  /// At `most` so many full collections for each `capacity` of allocation; zero is any number. It watches the
  /// heap proper, or else the spaces that count apart.
  ThrashLimit(unsigned most, Bytes capacity, bool apart) : most_{most}, capacity_{capacity}, apart_{apart} {}

  /// After each pause of the collector's. `for_room`: an allocation here asked for it.
  void note(const PauseEvent& pause, bool for_room) {
    for (const CollectionEvent& collection : pause.collections) {
      allocated_ += std::max(used(collection.before), left_) - left_;
      left_ = used(collection.after);
      if (for_room && collection.kind == CollectionKind::kFull) ++strikes_;
    }
    // A heap with that much room is growing, or is badly divided, but is not nearly full.
    if (allocated_ >= capacity_ || left_ <= capacity_ / 2) forget();
  }

  bool is_exceeded() const { return most_ != 0 && strikes_ >= most_; }

  /// When an allocation fails, for whatever reason.
  void forget() {
    strikes_ = 0;
    allocated_ = 0_B;
  }

 private:
  Bytes used(const HeapUsage& usage) const {
    return apart_ ? usage.used(CountsAs::kApart) : usage.young_used() + usage.old_used();
  }

  unsigned most_;
  Bytes capacity_;
  bool apart_;
  Bytes left_;  ///< By the last collection.
  Bytes allocated_;
  unsigned strikes_ = 0;
};

}  // namespace gclab::detail
