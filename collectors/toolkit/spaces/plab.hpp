// A worker's private piece of a space that it copies into: a promotion-local allocation buffer.
#pragma once

#include <algorithm>
#include <bit>

#include <gclab/collectors/toolkit/spaces/old_allocator.hpp>
#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/memory/space.hpp>

namespace gclab {

class Plab {
 public:
  /// One that never has room.
  Plab() = default;
  /// `size` is a multiple of the object alignment.
  Plab(Space& space, Bytes size) : space_{&space}, size_{size} {}
  /// If `space` is given, the promoter's room lies in it.
  Plab(Promoter& promoter, Bytes size, Space* space = nullptr)
      : space_{space}, promoter_{&promoter}, size_{size} {}

  /// For one of so many. From eight up, buffers of one size would waste much or keep the workers waiting for
  /// the next. So they start small, and grow to at most an eighth of what the worker has taken.
  Plab suit(unsigned workers) const {
    Plab plab = *this;
    const std::size_t spread = std::bit_floor(workers / 4);
    if (spread < 2 || size_ > kLargest) return plab;
    plab.size_ = std::min(size_, std::max(align_down(size_ / spread, kSmallest), kSmallest));
    plab.largest_ = std::min(size_ * spread, kLargest);
    return plab;
  }

  bool has_source() const { return space_ != nullptr || promoter_ != nullptr; }
  bool has_room(Bytes object) const { return top_ + object <= end_; }
  Address top() const { return top_; }
  Span room() const { return {top_, end_}; }
  void bump(Bytes object) {
    fetch_beyond(top_);
    top_ += object;
  }
  /// For each object that is copied to `top`.
  static void fetch_beyond(Address top) { prefetch<Intent::kWrite>(top + kAhead); }

  /// Null if the space has no room. A large object goes beside the buffer, and so does a small one as long
  /// as the buffer's rest is worth keeping.
  Address allocate(Bytes object) {
    if (!has_room(object)) {
      if (!has_source()) return {};
      const bool takes_whole_space = space_ != nullptr && size_ >= space_->capacity();
      if (!takes_whole_space && (object > size_ / 2 || end_ - top_ > size_ / kWasteFraction)) {
        return claim(object, object).start;
      }
      retire();
      const Span buffer = claim(object, size_);
      if (buffer.empty()) return {};
      top_ = buffer.start;
      end_ = buffer.end;
      // It follows another worker's buffer, so bump() has not fetched its start.
      prefetch_lines<Intent::kWrite>(Span::of(top_, kAhead));
    }
    return std::exchange(top_, top_ + object);
  }

  void retire() {
    const Span unused{std::exchange(top_, {}), std::exchange(end_, {})};
    if (unused.empty()) return;
    if (promoter_ != nullptr) {
      promoter_->give_back(unused);
    } else if (!space_->retract(unused)) {
      fill(unused);
    }
  }

 private:
  static constexpr Bytes kAhead = 512_B;
  static constexpr std::size_t kWasteFraction = 10;
  static constexpr Bytes kSmallest = 2_KiB;
  static constexpr Bytes kLargest = 128_KiB;

  Span claim(Bytes minimum, Bytes preferred) {
    if (minimum >= refused_) return {};
    const Span room =
        promoter_ != nullptr ? promoter_->claim(minimum, preferred) : space_->claim(minimum, preferred);
    if (room.empty()) refused_ = minimum;
    taken_ += room.size();
    if (size_ <= largest_ / 2 && taken_ >= size_ * 16) size_ += size_;
    return room;
  }

  Address top_;
  Address end_;
  Space* space_ = nullptr;
  Promoter* promoter_ = nullptr;
  Bytes size_;
  Bytes largest_;
  Bytes taken_;
  /// The least that found no room. Asking again would take the promoter's lock for every object that is left.
  Bytes refused_{SIZE_MAX};
};

}  // namespace gclab
