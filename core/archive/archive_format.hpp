// The file of a shared archive. docs/reference/heap.md describes it, and a change to it or to
// core/object/header.hpp is a new version.
//
//   | preamble | identity | roots | 0... | read-only objects | 0... | writable objects | 0... |
//
// Objects lie as they will in memory, and their slots hold final values, so mapping them writes nothing.
#pragma once

#include <array>
#include <bit>
#include <string_view>

#include <gclab/core/object/codec.hpp>

namespace gclab::detail {

static_assert(std::endian::native == std::endian::little);

/// The parts of the file start on a multiple of this, the largest base page.
inline constexpr Bytes kArchiveGrain = 64_KiB;

struct ArchivePreamble {
  static constexpr std::array<char, 8> kMagic{'g', 'c', 'l', 'a', 'b', '-', 's', 'a'};
  static constexpr std::uint64_t kVersion = 1;

  struct Space {
    Bytes capacity;
    Bytes used;
  };

  std::array<char, 8> magic = kMagic;
  std::uint64_t version = kVersion;
  std::uint64_t checksum = 0;  ///< XXH3 of the rest of the file.
  Bytes slot_size{};
  Bytes object_alignment{};
  Address origin{};  ///< What a slot that refers to the first read-only object decodes to, without a base.
  Space read_only{};
  Space writable{};  ///< In memory it follows the other's capacity. Filler pads its objects to a card.
  Bytes identity_size{};
  Bytes roots_size{};

  /// Reads and writes the slots as addresses from `origin` up.
  ReferenceFormat format() const {
    if (slot_size == kWord) return {Wide{}, object_alignment};
    return {Narrow{.shift = static_cast<unsigned>(std::countr_zero(object_alignment.count))},
            object_alignment};
  }

  // Offsets in the file.
  Bytes read_only_start() const {
    return align_up(Bytes{sizeof *this} + identity_size + roots_size, kArchiveGrain);
  }
  Bytes writable_start() const { return read_only_start() + align_up(read_only.used, kArchiveGrain); }
  Bytes file_size() const { return writable_start() + align_up(writable.used, kArchiveGrain); }
};

/// Its name follows it.
struct ArchiveRoot {
  Bytes offset;  ///< From the origin.
  Bytes name_size;
};

/// `file` starts with a preamble.
std::uint64_t checksum_of(std::string_view file);

}  // namespace gclab::detail
