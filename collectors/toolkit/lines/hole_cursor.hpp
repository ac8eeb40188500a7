// One thread's bump allocation in a LineHeap. It goes through the holes of a block in order. A *medium*
// object, which is larger than a line, would make it skip too many, and so overflows into a second block
// instead.
#pragma once

#include <gclab/collectors/toolkit/lines/line_heap.hpp>

namespace gclab {

class HoleCursor {
 public:
  HoleCursor(LineHeap& heap, Claimant claimant) : heap_{heap}, claimant_{claimant} { heap_.count_takers(1); }
  HoleCursor(const HoleCursor&) = delete;
  HoleCursor& operator=(const HoleCursor&) = delete;
  ~HoleCursor() { heap_.count_takers(-1); }

  bool overflows(Bytes size) const { return size > kLineSize && size > main_.hole.size(); }

  /// Room for one object, and for more up to `preferred` unless it overflows. Empty if there is none.
  Span claim(Bytes size, Bytes preferred = {}) {
    if (!overflows(size) && advance(main_, size, /*for_medium_object=*/false))
      return cut(main_, std::clamp(preferred, size, main_.hole.size()));
    return advance(overflow_, size, /*for_medium_object=*/true) ? cut(overflow_, size) : Span{};
  }
  /// Takes back the end of the last claim.
  void give_back(Span unused) {
    if (unused.end == main_.hole.start) main_.hole.start = unused.start;
  }
  /// Leaves its blocks to another cursor.
  void hand_on() {
    heap_.hand_on(std::exchange(main_, {}), /*for_medium_object=*/false);
    heap_.hand_on(std::exchange(overflow_, {}), /*for_medium_object=*/true);
  }
  /// Before a pause takes its blocks back.
  void reset() {
    main_ = overflow_ = {};
    taken_ = 0_B;
  }

 private:
  bool advance(LineHeap::Room& room, Bytes size, bool for_medium_object) {
    while (room.hole.size() < size) {
      if (!room.rest.empty()) {
        const Address block_end = align_down(room.rest.start, kBlockSize) + kBlockSize;
        room.hole = heap_.lines().next_hole({room.rest.start, block_end});
        room.rest.start = room.hole.end;
      } else if (const auto block =
                     heap_.take_block(claimant_, for_medium_object, taken_ / (kBlockSize * 4))) {
        room = *block;
        taken_ += room.hole.size() + room.rest.size();
      } else {
        return false;
      }
    }
    return true;
  }

  static Span cut(LineHeap::Room& room, Bytes size) {
    return Span::of(std::exchange(room.hole.start, room.hole.start + size), size);
  }

  LineHeap& heap_;
  Claimant claimant_;
  Bytes taken_;  ///< It asks for a quarter as much again, so that little is left over.
  LineHeap::Room main_;
  LineHeap::Room overflow_;
};

}  // namespace gclab
