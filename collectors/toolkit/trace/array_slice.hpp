// A task that stands for part of a long array, so that all workers can share it.
//
// The payload is cut into leaves, and a slice is an aligned power-of-two run of them. Its taker keeps one
// leaf and queues the rest in halves, largest first, which is where thieves take from. The task holds the
// array and the run, so no field of the array is borrowed.
#pragma once

#include <algorithm>
#include <bit>

#include <gclab/workers/detail/work_queue.hpp>

namespace gclab::detail {

class ArraySlice {
 public:
  /// A range of an array's payload.
  struct Leaf {
    Bytes offset;
    Bytes size;
  };

  /// Other tasks are aligned addresses.
  static bool is_slice(Task task) { return (task & 1) != 0; }

  static Task whole(Address heap_start, Ref array, Bytes payload) {
    const std::size_t leaves = std::bit_ceil(align_up(payload, kLeafSize) / kLeafSize);
    return (array.address() - heap_start) / kWord << kArrayShift | leaves << 1 | 1;
  }

  static Ref array_of(Address heap_start, Task slice) {
    return Ref::at(heap_start + kWord * (slice >> kArrayShift));
  }

  /// Queues all of the slice but its first leaf, which it returns.
  static Leaf split(Task slice, Bytes payload, WorkQueue& queue) {
    // A run of n leaves from leaf f is numbered 2f + n, whose lowest set bit is n.
    const std::size_t run = (slice & ((Task{1} << kArrayShift) - 1)) >> 1;
    const std::size_t leaves = run & -run;
    const std::size_t first = (run - leaves) / 2;
    const Task array = slice - (run << 1);
    for (std::size_t half = leaves / 2; half > 0; half /= 2) {
      if (kLeafSize * (first + half) < payload) queue.push(array | (2 * (first + half) + half) << 1);
    }
    return {kLeafSize * first, std::min(kLeafSize, payload - kLeafSize * first)};
  }

 private:
  static constexpr Bytes kLeafSize = 4_KiB;
  /// Leaves 24 bits for a run in the largest object, and 39 for a word in a heap of 4 TiB.
  static constexpr unsigned kArrayShift = 25;
};

}  // namespace gclab::detail
