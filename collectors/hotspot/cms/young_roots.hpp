// The young generation as roots of the old one. A space can be walked only from an object's start, so this
// notes where TLABs, copy buffers and the runs that a compaction leaves begin, and workers share it there.
//
// Invariant: in a pause, an object starts at each note that is no older than `oldest_`.
#pragma once

#include <atomic>
#include <vector>

#include <gclab/plugin.hpp>

namespace gclab::cms {

class YoungRoots final : private Promoter {
 public:
  explicit YoungRoots(Generations& generations);
  YoungRoots(const YoungRoots&) = delete;
  YoungRoots& operator=(const YoungRoots&) = delete;

  /// Any thread, for what it has been given anywhere in the heap. Relaxed: any start in the grain will do,
  /// and only a pause reads it.
  void note(Address start) {
    if (!covered_.contains(start)) return;
    const Bytes offset = start - covered_.start;
    notes_[offset / kGrain].store(epoch_ * kGrain.count + offset.count % kGrain.count,
                                  std::memory_order_relaxed);
  }

  // In a pause.

  /// Runs a young collection. One that fails leaves each object where it was, or filler in its place.
  bool during(FunctionRef<bool()> collect);
  void note_compaction();
  /// All young objects.
  std::vector<ObjectStripe> stripes() const;

 private:
  static constexpr Bytes kGrain = ObjectStripe::kSize;

  // The to-space.
  Span claim(Bytes minimum, Bytes preferred) override;
  void give_back(Span unused) override;

  Generations& generations_;
  YoungSpaces& young_;
  Span covered_;
  /// By grain: an epoch, and below it an offset. So forgetting them all takes no time.
  std::vector<std::atomic<std::uint64_t>> notes_;
  // These change only in a pause.
  std::uint64_t epoch_ = 1;
  std::uint64_t oldest_ = 1;
};

}  // namespace gclab::cms
