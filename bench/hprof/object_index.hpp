// The objects of a dump, numbered by ascending id, and the shape of each. One pass over the file builds it;
// a second, links.hpp, reads what the objects hold.
//
// Invariant: an object costs at most 14 bytes here, since the smallest takes 8 in a heap. Alike objects
// share one Shape.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <gclab/bench/hprof/class_layouts.hpp>

namespace gclab::bench::hprof {

using ObjectNumber = std::uint32_t;

/// Java's arrays hold their length, which gclab's keep in the header. It is counted so that sizes agree.
inline constexpr Bytes kArrayLength = 4_B;

struct Shape {
  Form form;
  std::uint64_t first_offset;      ///< Of the first record with this form.
  const Layout* layout = nullptr;  ///< Instances only.
  std::uint64_t objects = 0;

  std::uint64_t references() const { return layout != nullptr ? layout->references() : form.references; }
  Bytes data() const { return layout != nullptr ? layout->data() : form.data; }
  Name class_name() const { return layout != nullptr ? layout->name() : Name::kOther; }
  Strength strength() const { return layout != nullptr ? layout->strength() : Strength::kStrong; }
  bool is_array() const {
    return form.kind == ObjectKind::kObjectArray || form.kind == ObjectKind::kPrimitiveArray;
  }
  /// In a heap, with the header and padding.
  Bytes size(Bytes reference_size, Bytes alignment) const {
    return Header::size_for(reference_size * references() + data() + (is_array() ? kArrayLength : 0_B),
                            alignment);
  }
};

class ObjectIndex {
 public:
  /// `dump` says which of the file's, from 1. Throws DumpError.
  explicit ObjectIndex(ByteInput& input, std::uint64_t dump = 1);
  ObjectIndex(const ObjectIndex&) = delete;
  ObjectIndex& operator=(const ObjectIndex&) = delete;

  std::uint64_t dump() const { return dump_; }
  const FileFacts& file() const { return file_; }
  const VmTraits& vm() const { return vm_; }

  ObjectNumber size() const { return static_cast<ObjectNumber>(entries_.size()); }
  std::optional<ObjectNumber> find(Id id) const;
  Id id(ObjectNumber object) const { return entries_[object].id; }

  std::span<const Shape> shapes() const { return shapes_; }
  /// A position in shapes().
  std::uint32_t shape_number(ObjectNumber object) const { return entries_[object].shape; }
  const Shape& shape(ObjectNumber object) const { return shapes_[shape_number(object)]; }

  /// Of all objects, reachable or not.
  Bytes total_size(Bytes reference_size, Bytes alignment) const;

  /// The offset of a record that was skipped between two segments.
  std::optional<std::uint64_t> first_unknown_record() const { return first_unknown_record_; }

 private:
  class Builder;

  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    Id id;
    std::uint32_t shape;
  };

  void resolve_layouts(const ByteInput& input);
  void sort_entries();
  void fill_buckets();
  std::uint64_t bucket_of(Id id) const { return (id - lowest_id_) >> bucket_shift_; }

  std::uint64_t dump_;
  FileFacts file_;
  VmTraits vm_;
  ClassLayouts layouts_;
  std::vector<Shape> shapes_;
  std::vector<Entry> entries_;
  /// Where each equal slice of the ids' range starts in entries_, so that a search covers a few entries.
  std::vector<ObjectNumber> buckets_;
  Id lowest_id_ = 0;
  unsigned bucket_shift_ = 0;
  std::optional<std::uint64_t> first_unknown_record_;
};

}  // namespace gclab::bench::hprof
