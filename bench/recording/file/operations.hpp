// A recording's *script*: operations on *registers*, which are the replay's only roots.
//
// A script names no object. It reaches one as a program would, by loading along a path from a register, so a
// collector sees a real graph behind few roots, and needs no table from the recording's objects to its own.
//
// An object is *doubtful* for life once a snapshot has found it behind soft or final references alone, since
// a collector may then have freed it. If the script needs it again, the replay makes another, as a program
// would. That one's slots are null, so from then on replays may differ behind doubtful objects. Checksums
// stop at them.
#pragma once

#include <cstdint>

namespace gclab::bench::recording {

enum class Operation : std::uint32_t {
  kEndOfBlock,
  kLoad,      ///< holder, slot, target
  kRegain,    ///< holder, slot, strength, shape, length, target: loads a doubtful object, or stores a new one
  kStore,     ///< holder, slot, value
  kErase,     ///< holder, slot
  kRefer,     ///< holder, slot, value, strength: stores a new reference object to the value
  kMove,      ///< source, target
  kClear,     ///< source
  kThread,    ///< number: who allocates from here on
  kCollect,   ///< System.gc()
  kSnapshot,  ///< The number of registers that stay, then a Checkpoint
  kAllocateOld,  ///< shape, length (0 for a record), target
  kDoubt,        ///< source
  /// Plus twice a shape's number: allocates one, with a length if it is an array. Plus 1: into a target.
  kAllocate = 16,
};

struct Checkpoint {
  std::uint64_t allocated = 0;  ///< Bytes so far.
  std::uint64_t trail = 0;      ///< Of every kLoad so far.
  std::uint64_t digest = 0;     ///< Of the graph.
};

/// What checksums know an object by. A record or a data array holds a stamp where HotSpot has its class word.
/// An array of references has no room for one, and is known by its length. 0 is null, or doubtful.
using Identity = std::uint32_t;

constexpr Identity next_stamp(Identity last) { return last == (1U << 31) - 1 ? 1 : last + 1; }
constexpr Identity identity_of_references(std::uint32_t length) { return length | 1U << 31; }

constexpr std::uint64_t stir(std::uint64_t sum, std::uint64_t more) {
  const std::uint64_t product = (sum + more + 1) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

// A graph's digest is the sum of one term for each root and each strong reference, so any walk gives the
// same.

constexpr std::uint64_t root_term(Identity root) { return stir(0, root); }
constexpr std::uint64_t reference_term(Identity holder, std::uint32_t slot, Identity target) {
  return stir(stir(std::uint64_t{holder} << 32, slot), target);
}

}  // namespace gclab::bench::recording
