// The first word of every object. It alone gives the object's size and its reference slots, which
// always come first in the payload. A mutator writes it only to give it an identity hash.
//
//   bit 0       forwarded  the rest of the word is the copy's address (null while it is being placed)
//   bit 1       kept       could not be copied and stays in place; every other bit survives
//   bit 2       marked     free for plug-ins that mark in the header
//   bit 3       watched    the key of an ephemeron that waits to hear whether it is live
//   bits 4-7    age
//   bit 8       long       an array or filler whose shape is one 32-bit count of words
//   bits 9-11   kind
//   bits 12-14  slack      bytes at the end that are not payload
//   bits 15-31  tag        the embedder's type number; an array's starts at bit 20, after more slack
//   bits 32-63  shape      16 bits of words and 16 of references, unless long
//
// Short arrays have a record's shape, so tracing a mixed heap takes no branch on the kind. The size includes
// the padding for ObjectAlignmentInBytes, so no collector needs to know of it.
//
// An object with an identity hash reads as a long record, which no other is. Its shape is then the hash, and
// bits 12-31 number its layout: what bits 8-63 were. So a collector that copies headers keeps hashes.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/base/units.hpp>

namespace gclab {

enum class Kind : std::uint8_t {
  kRecord,
  kReferenceArray,
  kDataArray,
  kFiller,
  kSoft,
  kWeak,
  kPhantom,
  kEphemeron,
};

using Tag = std::uint32_t;

namespace detail {
/// The layouts of hashed objects. An entry is written once and means the same in every heap, so the process
/// has one table, and a header can still be read without its heap. It is a pointer, since the loader
/// would copy an exported array into each executable.
GCLAB_API extern const std::uint64_t* const hashed_layouts;
}  // namespace detail

class Header {
 public:
  static constexpr Tag kMaxTag = (1U << 17) - 1;
  static constexpr Tag kMaxArrayTag = (1U << 12) - 1;
  static constexpr unsigned kMaxAge = 15;
  static constexpr Bytes kMaxRecordSize = kWord * 0xffff;
  static constexpr std::size_t kMaxRecordReferences = 0xffff;
  static constexpr Bytes kMaxSmallSize = kWord * 31;
  static constexpr Bytes kMaxShortArraySize = 4_KiB;
  static constexpr Bytes kMaxSize = 32_GiB - 256_B;  ///< A multiple of every object alignment.

  constexpr Header() = default;
  constexpr explicit Header(std::uint64_t bits) : bits_{bits} {}

  /// `alignment` is a power of two.
  static constexpr Bytes size_for(Bytes payload, Bytes alignment) {
    return {((kWord + payload).count + (alignment.count - 1)) & -alignment.count};
  }

  /// Whole words of padding become part of a record's payload.
  static constexpr Header record(Kind kind, Tag tag, Bytes payload, std::size_t references, Bytes size) {
    return Header{shape(kind, size, references) | std::uint64_t{tag} << kTagShift |
                  (-payload.count & 7) << kSlackShift};
  }
  static constexpr Header array(Kind kind, Tag tag, Bytes payload, std::size_t references, Bytes size) {
    return Header{
        (size <= kMaxShortArraySize ? shape(kind, size, references) : shape(kind, size, 0) | kLong) |
        std::uint64_t{tag} << kArrayTagShift | (size - kWord - payload).count << kSlackShift};
  }
  static constexpr Header filler(Bytes size) { return array(Kind::kFiller, 0, size - kWord, 0, size); }
  static constexpr Header forwarding_to(Ref copy) { return Header{copy.address().bits | kForwarded}; }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr Kind kind() const { return without_hash().raw_kind(); }
  constexpr Tag tag() const { return without_hash().raw_tag(); }
  constexpr unsigned age() const { return static_cast<std::uint8_t>(bits_) >> kAgeShift; }
  constexpr Bytes size() const { return has(kLong) ? without_hash().raw_size() : plain_size(); }
  constexpr Bytes payload() const { return without_hash().raw_payload(is_array() ? 255 : 7); }
  constexpr Bytes array_payload() const { return without_hash().raw_payload(255); }
  constexpr std::size_t references(Bytes slot_size) const {
    return has(kLong) ? without_hash().raw_references(slot_size) : plain_references();
  }

  /// A plain object needs nothing from a tracer but the two calls below, which are wrong for any other.
  constexpr bool is_plain() const { return !has(kIrregular); }
  constexpr Bytes plain_size() const { return kWord * (bits_ >> kShapeShift & 0xffff); }
  constexpr std::size_t plain_references() const { return bits_ >> kReferencesShift; }

  /// At most kMaxSmallSize, in one test.
  constexpr bool is_small_and_plain() const {
    static_assert((kMaxSmallSize / kWord & (kMaxSmallSize / kWord + 1)) == 0);
    return !has(kIrregular | (0xffff - kMaxSmallSize / kWord) << kShapeShift);
  }
  /// Bits 0 to 7, which are all that a collector changes.
  constexpr std::uint64_t state() const { return bits_ & kStateMask; }

  constexpr bool has_hash() const { return (bits_ & (kLong | 7U << kKindShift)) == kLong; }
  constexpr std::uint32_t hash() const { return static_cast<std::uint32_t>(bits_ >> kShapeShift); }
  constexpr Header without_hash() const {
    if (!has_hash()) [[likely]]
      return *this;
    // Relaxed: the address depends on the header, which was written after the entry, with release.
    const std::uint64_t& layout = detail::hashed_layouts[static_cast<std::uint32_t>(bits_) >> kSlackShift];
    return Header{__atomic_load_n(&layout, __ATOMIC_RELAXED) | (bits_ & kStateMask)};
  }
  /// Unchanged, now and later, if the table has no room for this layout.
  Header with_hash(std::uint32_t hash) const;

  constexpr bool is_array() const { return is_array(kind()); }
  constexpr bool is_long() const { return without_hash().has(kLong); }
  /// Soft, weak, phantom or an ephemeron.
  constexpr bool is_reference_object() const { return without_hash().has(kWeakKind); }
  constexpr bool is_forwarded() const { return (bits_ & kForwarded) != 0; }
  constexpr Ref forwardee() const { return Ref::at({bits_ & ~kForwarded}); }
  constexpr bool is_kept() const { return (bits_ & kKept) != 0; }  ///< Never of a forwarded object.
  constexpr bool is_marked() const { return (bits_ & kMarked) != 0; }
  constexpr bool is_watched() const { return (bits_ & kWatched) != 0; }

  constexpr Header with_kept(bool on) const { return with(kKept, on); }
  constexpr Header with_marked(bool on) const { return with(kMarked, on); }
  constexpr Header with_watched(bool on) const { return with(kWatched, on); }
  constexpr Header older() const { return Header{bits_ + (age() < kMaxAge ? 1U << kAgeShift : 0)}; }
  constexpr Header newborn() const { return with(kMaxAge << kAgeShift, false); }

  friend constexpr bool operator==(Header, Header) = default;

 private:
  static constexpr unsigned kAgeShift = 4;
  static constexpr unsigned kKindShift = 9;
  static constexpr unsigned kSlackShift = 12;
  static constexpr unsigned kTagShift = 15;
  static constexpr unsigned kArrayTagShift = 20;
  static constexpr unsigned kShapeShift = 32;
  static constexpr unsigned kReferencesShift = 48;
  static constexpr std::uint64_t kForwarded = 1;
  static constexpr std::uint64_t kKept = 2;
  static constexpr std::uint64_t kMarked = 4;
  static constexpr std::uint64_t kWatched = 8;
  static constexpr std::uint64_t kStateMask = 0xff;
  static constexpr std::uint64_t kLong = 1U << 8;
  static constexpr std::uint64_t kWeakKind = 4U << kKindShift;
  static constexpr std::uint64_t kIrregular = kForwarded | kKept | kWatched | kLong | kWeakKind;

  static constexpr std::uint64_t shape(Kind kind, Bytes size, std::size_t references) {
    return std::uint64_t{references} << kReferencesShift | size / kWord << kShapeShift |
           std::uint64_t{static_cast<std::uint8_t>(kind)} << kKindShift;
  }
  constexpr bool has(std::uint64_t any) const { return (bits_ & any) != 0; }
  constexpr Header with(std::uint64_t bit, bool on) const { return Header{on ? bits_ | bit : bits_ & ~bit}; }
  static constexpr bool is_array(Kind kind) {
    return kind == Kind::kReferenceArray || kind == Kind::kDataArray;
  }

  // For a header without a hash.

  constexpr Kind raw_kind() const { return static_cast<Kind>(bits_ >> kKindShift & 7); }
  constexpr Tag raw_tag() const {
    return static_cast<Tag>(bits_) >> (is_array(raw_kind()) ? kArrayTagShift : kTagShift);
  }
  constexpr Bytes raw_size() const { return has(kLong) ? kWord * (bits_ >> kShapeShift) : plain_size(); }
  constexpr Bytes raw_payload(std::uint64_t slack_mask) const {
    return raw_size() - kWord - Bytes{bits_ >> kSlackShift & slack_mask};
  }
  constexpr std::size_t raw_references(Bytes slot_size) const {
    if (!has(kLong)) return plain_references();
    return raw_kind() == Kind::kReferenceArray ? raw_payload(255) / slot_size : 0;
  }

  std::uint64_t bits_ = 0;
};

/// Relaxed: a mutator may be adding a hash, which changes nothing else that the header says.
inline Header header_of(Ref object) {
  return Header{__atomic_load_n(object.address().as<std::uint64_t>(), __ATOMIC_RELAXED)};
}
/// For whoever owns the object. Threads that race to forward it use atomic_header().
inline void set_header(Ref object, Header header) { *object.address().as<std::uint64_t>() = header.bits(); }
inline std::atomic_ref<std::uint64_t> atomic_header(Ref object) {
  return std::atomic_ref{*object.address().as<std::uint64_t>()};
}

/// Release, paired with published_header(): a thread that walks the space while the mutators run, and finds
/// this header in place of filler, also finds the slots zeroed.
inline void publish_header(Ref object, Header header) {
  atomic_header(object).store(header.bits(), std::memory_order_release);
}
inline Header published_header(Ref object) {
  return Header{atomic_header(object).load(std::memory_order_acquire)};
}

constexpr Address payload_of(Ref object) { return object.address() + kWord; }

/// `below` if the address lies inside it, and otherwise null. It is null, or starts no higher.
inline Ref if_around(Ref below, Address inside) {
  return below && inside < below.address() + header_of(below).size() ? below : Ref{};
}

/// Calls `visit(Ref, Header)` for the objects and filler that lie end to end in the range.
template <class Visitor>
void for_each_object(Span objects, Visitor visit) {
  for (Address at = objects.start; at < objects.end;) {
    const Header header = header_of(Ref::at(at));
    visit(Ref::at(at), header);
    at += header.size();
  }
}

/// Makes unused memory look like dead objects, so that its space can be walked.
inline void fill(Span unused) {
  while (!unused.empty()) {
    const Bytes size = unused.size() < Header::kMaxSize ? unused.size() : Header::kMaxSize;
    set_header(Ref::at(unused.start), Header::filler(size));
    unused.start += size;
  }
}

}  // namespace gclab
