// One worker's promotions, on their way into the table of object starts.
//
// A cache line of that table covers several workers' buffers, and a store for each object would keep it
// bouncing between them. This keeps only the last object of each card, and writes many cards at once.
#pragma once

#include <array>
#include <span>

#include <gclab/collectors/toolkit/tables/object_starts.hpp>

namespace gclab::detail {

class StartsBatch {
 public:
  explicit StartsBatch(const ObjectStarts& starts) : starts_{starts} {}

  void record(Address object, Bytes size) {
    if (size > kCardSize) [[unlikely]]
      return starts_.record(object, size);
    count_ += static_cast<std::size_t>((object.bits ^ latest_.bits) >= kCardSize.count);
    objects_[count_ - 1] = latest_ = object;
    if (count_ == objects_.size()) [[unlikely]]
      flush();
  }

  /// Before anyone searches the cards that were promoted into.
  [[gnu::noinline]] void flush() {
    for (const Address object : std::span{objects_}.first(count_)) starts_.record(object, kWord);
    count_ = 0;
    latest_ = {};
  }

 private:
  ObjectStarts starts_;
  Address latest_;  ///< Null in an empty batch, and so on no object's card.
  std::size_t count_ = 0;
  std::array<Address, 64> objects_;
};

}  // namespace gclab::detail
