// Bounds the time that a nearly full heap can spend collecting, under any collector. HotSpot's overhead limit
// covers only two, and its others go on for as long as each collection frees one object.
//
// It counts bytes and reads no clock, so it strikes at the same allocation in every run.
#pragma once

#include <algorithm>

#include <gclab/core/events.hpp>

namespace gclab::detail {

class ThrashLimit {
 public:
  /// `most` full collections for each `heap` of allocation; zero is any number.
  ThrashLimit(unsigned most, Bytes heap) : most_{most}, heap_{heap} {}

  /// After each pause that an allocation asked for. True if that must fail, though it was `served`.
  bool is_exceeded(const PauseEvent& pause, bool served) {
    for (const CollectionEvent& collection : pause.collections) {
      allocated_ += std::max(used(collection.before), left_) - left_;
      left_ = used(collection.after);
      // A heap with more room than this is growing, or is badly divided, but is not nearly full.
      if (collection.kind == CollectionKind::kFull && left_ > heap_ / 2) ++strikes_;
    }
    const bool exceeded = served && most_ != 0 && strikes_ >= most_ && allocated_ < heap_;
    if (exceeded || !served || allocated_ >= heap_ || left_ <= heap_ / 2) {
      strikes_ = 0;
      allocated_ = 0_B;
    }
    return exceeded;
  }

 private:
  static Bytes used(const HeapUsage& usage) { return usage.young_used() + usage.old_used(); }

  unsigned most_;
  Bytes heap_;
  Bytes left_;  ///< By the last collection.
  Bytes allocated_;
  unsigned strikes_ = 0;
};

}  // namespace gclab::detail
