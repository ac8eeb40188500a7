#include <algorithm>
#include <cstring>
#include <vector>

#include <fmt/format.h>
#include <xxhash.h>

#include <gclab/core/archive/archive_reader.hpp>
#include <gclab/core/memory/reservation.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab::detail {
namespace {

void expect(bool holds, std::string_view otherwise) {
  if (!holds) throw UnusableArchive{fmt::format("is damaged: {}", otherwise)};
}

std::string_view take(std::string_view& rest, Bytes size) {
  expect(size.count <= rest.size(), "it is cut short");
  return std::exchange(rest, rest.substr(size.count)).substr(0, size.count);
}

template <class Plain>
Plain take(std::string_view& rest) {
  Plain value;
  std::memcpy(&value, take(rest, Bytes{sizeof value}).data(), sizeof value);
  return value;
}

bool is_multiple(Bytes size, Bytes grain) { return align_down(size, grain) == size; }

/// No sum of its sizes wraps.
bool is_sane(const ArchivePreamble& preamble) {
  constexpr Bytes kLargest = 8_GiB;
  const auto fits = [&](const ArchivePreamble::Space& space) {
    return space.used <= space.capacity && space.capacity <= kLargest &&
           is_multiple(space.capacity, kArchiveGrain);
  };
  const Bytes alignment = preamble.object_alignment;
  const Bytes origin{preamble.origin.bits};
  const bool placeable =
      preamble.slot_size == kWord
          ? origin != 0_B && origin.count <= 1ULL << 47 && is_multiple(origin, Reservation::kLeastAlignment)
          : preamble.slot_size == 4_B && origin == Reservation::kLeastAlignment;
  return placeable && fits(preamble.read_only) && fits(preamble.writable) &&
         is_multiple(preamble.writable.used, kCardSize) && std::has_single_bit(alignment.count) &&
         alignment >= kWord && alignment <= kCardSize &&
         std::max(preamble.identity_size, preamble.roots_size) <= kLargest;
}

/// The objects of both spaces, where they lie in the file.
class ArchivedObjects {
 public:
  ArchivedObjects(const ArchivePreamble& preamble, Address file)
      : preamble_{preamble},
        format_{preamble.format()},
        read_only_{Span::of(file + preamble.read_only_start(), preamble.read_only.used)},
        writable_{Span::of(file + preamble.writable_start(), preamble.writable.used)},
        starts_((writable_.end - read_only_.start) / kWord) {
    for (const Span space : {read_only_, writable_})
      for_each_object(space, [&](Ref object, Header header) { note(object, header, space.end); });
    for (const Span space : {read_only_, writable_})
      for_each_object(space, [&](Ref object, Header header) { check_slots(object, header); });
  }

  std::uint64_t count() const { return count_; }
  std::bitset<kWord.count> immediates() const { return immediates_; }

  bool starts_at(Bytes offset) const {
    const bool writable = offset >= preamble_.read_only.capacity;
    const Span space = writable ? writable_ : read_only_;
    if (writable) offset -= preamble_.read_only.capacity;
    return offset < space.size() && is_multiple(offset, kWord) &&
           starts_[(space.start + offset - read_only_.start) / kWord];
  }

 private:
  void note(Ref object, Header header, Address end) {
    const Bytes size = header.size();
    expect(size >= kWord && size <= end - object.address() && is_multiple(size, format_.object_alignment()) &&
               header.payload() <= size - kWord && slots_suit_kind(header),
           "an object has an impossible size");
    expect(!header.is_forwarded() && !header.is_kept() && !header.is_watched() && !header.has_hash() &&
               !header.is_reference_object(),
           "an object has an impossible header");
    if (header.kind() == Kind::kFiller) return;
    starts_[(object.address() - read_only_.start) / kWord] = true;
    ++count_;
  }

  bool slots_suit_kind(Header header) const {
    const Bytes slots = format_.slot_size() * header.references(format_.slot_size());
    if (header.kind() == Kind::kRecord) return !header.is_long() && slots <= header.payload();
    return slots == (header.kind() == Kind::kReferenceArray ? header.payload() : 0_B);
  }

  void check_slots(Ref object, Header header) {
    for (std::size_t slot = header.references(format_.slot_size()); slot-- > 0;) {
      const Ref target = format_.read(object, slot);
      if (const std::size_t low_bits = target.bits() % kWord.count; low_bits != 0) {
        immediates_.set(low_bits);
        continue;
      }
      expect(!target || starts_at(target.address() - preamble_.origin), "a reference leads to no object");
    }
  }

  const ArchivePreamble& preamble_;
  ReferenceFormat format_;
  Span read_only_;
  Span writable_;
  std::vector<bool> starts_;  ///< By word of the file, from the first object.
  std::uint64_t count_ = 0;
  std::bitset<kWord.count> immediates_;
};

}  // namespace

std::uint64_t checksum_of(std::string_view file) {
  file.remove_prefix(offsetof(ArchivePreamble, slot_size));
  return XXH3_64bits(file.data(), file.size());
}

ArchiveContents read_archive(std::string_view file) {
  if (!file.starts_with({ArchivePreamble::kMagic.data(), ArchivePreamble::kMagic.size()}))
    throw UnusableArchive{"is no archive of gclab's"};
  std::string_view rest = file;
  ArchiveContents contents{take<ArchivePreamble>(rest)};
  const ArchivePreamble& preamble = contents.preamble;
  if (preamble.version != ArchivePreamble::kVersion) {
    throw UnusableArchive{fmt::format("has version {}, and this gclab reads version {}", preamble.version,
                                      ArchivePreamble::kVersion)};
  }
  expect(is_sane(preamble), "its sizes are impossible");
  expect(file.size() >= preamble.file_size().count, "it is cut short");
  expect(preamble.checksum == checksum_of(file), "its checksum is wrong");

  const ArchivedObjects objects{preamble, Address::of(file.data())};
  contents.objects = objects.count();
  contents.immediates = objects.immediates();
  contents.identity = take(rest, preamble.identity_size);
  for (std::string_view roots = take(rest, preamble.roots_size); !roots.empty();) {
    const auto [offset, name_size] = take<ArchiveRoot>(roots);
    expect(objects.starts_at(offset), "a root leads to no object");
    contents.roots.emplace(take(roots, name_size), offset);
  }
  return contents;
}

}  // namespace gclab::detail
