#include <cstring>
#include <optional>

#include <fmt/format.h>

#include <gclab/bench/hprof/rebuilt_graph.hpp>
#include <gclab/bench/hprof/shared_classes.hpp>
#include <gclab/bench/hprof/sparse_marks.hpp>
#include <gclab/bench/hprof/tags.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab::bench::hprof {
namespace {

Tag tag_of(const Shape& shape) {
  if (shape.strength() == Strength::kStrong) return hprof::tag_of(shape.form.kind);
  return shape.strength() == Strength::kFinal ? kFinalReferenceTag : kReferenceTag;
}

std::optional<RecordType> record_type(const Heap& heap, const Shape& shape, const ByteInput& input) {
  if (shape.is_array() || shape.objects == 0) return std::nullopt;
  try {
    return heap.define_record(tag_of(shape), shape.references(), shape.data());
  } catch (const ConfigError&) {
    input.refuse(fmt::format("an object has {} references and {} bytes of other fields, but only an array "
                             "can be past the limit of {} references or {} bytes in all",
                             shape.references(), shape.data().count, Header::kMaxRecordReferences,
                             Header::kMaxRecordSize.count),
                 shape.first_offset);
  }
}

/// In place of Java's length field, an object array ends in a null slot and a primitive one starts with it.
Ref allocate_array(Mutator& mutator, const Shape& shape) {
  return shape.form.kind == ObjectKind::kObjectArray
             ? mutator.allocate_references(shape.references() + 1, tag_of(shape))
             : mutator.allocate_array<std::byte>((kArrayLength + shape.data()).count, tag_of(shape));
}

/// The only mutator crosses no safepoint meanwhile, so other threads may store for it.
class HeapFiller final : public LinkSink {
 public:
  HeapFiller(const ObjectAccess& heap, std::span<const Ref> objects, bool classes_are_shared)
      : heap_{heap}, objects_{objects}, classes_are_shared_{classes_are_shared} {}

  std::span<std::byte> begin_object(ObjectNumber object, const ObjectRecord& record) override {
    if (classes_are_shared_ && record.form.kind == ObjectKind::kClass) return {};
    const std::span<std::byte> data = heap_.bytes(objects_[object]);
    if (record.form.kind != ObjectKind::kPrimitiveArray) return data;
    std::memcpy(data.data(), &record.length, kArrayLength.count);
    return data.subspan(kArrayLength.count);
  }

  void link(ObjectNumber object, std::size_t slot, ObjectNumber target) override {
    if (classes_are_shared_ && is_class(objects_[object]) && is_class(objects_[target])) return;
    heap_.store(objects_[object], slot, objects_[target]);
  }

 private:
  const ObjectAccess& heap_;
  std::span<const Ref> objects_;
  bool classes_are_shared_;
};

/// Good until the next safepoint.
class HeapMarker final : public Marker {
 public:
  HeapMarker(const ObjectAccess& heap, std::span<const Ref> objects, const ObjectIndex& index)
      : heap_{heap}, objects_{objects}, range_{range_without_classes(objects, index)}, marks_{range_} {}

  void mark_from(ObjectNumber number) override {
    if (!range_.contains(objects_[number].address()) || marks_.mark(objects_[number]))
      stack_.push_back(objects_[number]);
    while (!stack_.empty()) {
      const Ref object = stack_.back();
      stack_.pop_back();
      for (std::size_t slot = heap_.reference_count(object); slot-- > 0;) {
        const Ref target = heap_.load(object, slot);
        if (range_.contains(target.address()) && marks_.mark(target)) stack_.push_back(target);
      }
    }
  }

  bool is_marked(ObjectNumber number) const override {
    return !range_.contains(objects_[number].address()) || marks_.is_marked(objects_[number]);
  }

  std::unique_ptr<Marker> copy() const override { return std::make_unique<HeapMarker>(*this); }

 private:
  /// An archive lies far from the heap, and classes need no marks, being roots.
  static Span range_without_classes(std::span<const Ref> objects, const ObjectIndex& index) {
    Span range;
    for (ObjectNumber number = 0; number < index.size(); ++number) {
      if (index.shape(number).form.kind == ObjectKind::kClass) continue;
      const Address at = objects[number].address();
      range = {range.empty() ? at : std::min(range.start, at), std::max(range.end, at + kWord)};
    }
    return range;
  }

  const ObjectAccess& heap_;
  std::span<const Ref> objects_;
  Span range_;
  SparseMarks marks_;
  std::vector<Ref> stack_;
};

Ref make_proxy(Mutator& mutator, Strength strength, Ref referent) {
  if (strength == Strength::kSoft) return make_soft_reference(mutator, referent);
  if (strength == Strength::kWeak) return make_weak_reference(mutator, referent);
  return make_phantom_reference(mutator, referent);
}

}  // namespace

Bytes size_in_heap(const ObjectIndex& index, Bytes reference_size, Bytes alignment) {
  const Bytes proxy = Header::size_for(
      reference_size * detail::kReferenceObjectSlots + Bytes{sizeof(detail::ReferenceData)}, alignment);
  Bytes size = index.total_size(reference_size, alignment);
  for (const Shape& shape : index.shapes()) {
    if (shape.strength() != Strength::kStrong) size += proxy * shape.objects;
  }
  return size;
}

RebuiltGraph::RebuiltGraph(Mutator& mutator, ByteInput& input, const ObjectIndex& index,
                           std::optional<Unreachable> fate)
    : source_{mutator, [this](RootSource::Visitor visit) { visit(std::span{roots_}); }},
      to_finalize_{mutator.heap()},
      size_{index.total_size(mutator.heap().reference_size(), mutator.heap().sizes().object_alignment)} {
  for (const auto& [tag, name] : {std::pair{tag_of(ObjectKind::kClass), "class"},
                                  {tag_of(ObjectKind::kInstance), "instance"},
                                  {tag_of(ObjectKind::kObjectArray), "object"},
                                  {tag_of(ObjectKind::kPrimitiveArray), "primitive"},
                                  {kReferenceTag, "Reference"},
                                  {kFinalReferenceTag, "FinalReference"}})
    mutator.heap().name_tag(tag, name);
  allocate_objects(mutator, input, index);
  HeapFiller filler{mutator, roots_, shared_classes_ != 0};
  Links links = read_links(input, index, filler);
  dangling_references_ = links.dangling_references;

  HeapMarker marker{mutator, roots_, index};
  liveness_ = infer_roots(index, links, marker, fate);
  std::vector<bool> is_live;
  for (const ActiveReference& reference : links.references)
    is_live.push_back(marker.is_marked(reference.holder));

  if (wants_archive(mutator.heap())) archive_classes(mutator, roots_);
  add_proxies(mutator, index, links, is_live);
  keep_only(links.is_root);
}

/// `is_live` says of each of the references whether it is reachable. One that is not finalizes nothing.
void RebuiltGraph::add_proxies(Mutator& mutator, const ObjectIndex& index, const Links& links,
                               const std::vector<bool>& is_live) {
  for (std::size_t number = 0; number < links.references.size(); ++number) {
    const auto [holder, referent] = links.references[number];
    const Layout& layout = *index.shape(holder).layout;
    const Ref proxy = make_proxy(mutator, layout.strength(), roots_[referent]);
    size_ += Mutator::size(proxy);
    mutator.store(roots_[holder], layout.referent_slot(), proxy);
    if (layout.strength() == Strength::kFinal && is_live[number])
      to_finalize_.finalize(mutator, roots_[referent]);
  }
}

void RebuiltGraph::allocate_objects(Mutator& mutator, const ByteInput& input, const ObjectIndex& index) {
  std::vector<std::optional<RecordType>> types;
  for (const Shape& shape : index.shapes()) types.push_back(record_type(mutator.heap(), shape, input));

  Heap& heap = mutator.heap();
  const bool shared = runs_shared(heap);
  const bool has_permanent = heap.sizes().apart.maximum != 0_B;
  const auto make_class = [&](ObjectNumber object, const RecordType& type) {
    if (!shared) return has_permanent ? mutator.allocate(type, Permanent{}) : mutator.allocate(type);
    ++shared_classes_;
    return archived_class(heap, object, type);
  };

  roots_.reserve(index.size());
  for (ObjectNumber object = 0; object < index.size(); ++object) {
    const std::optional<RecordType>& type = types[index.shape_number(object)];
    const Shape& shape = index.shape(object);
    if (!type) {
      roots_.push_back(allocate_array(mutator, shape));
    } else {
      roots_.push_back(shape.form.kind == ObjectKind::kClass ? make_class(object, *type)
                                                             : mutator.allocate(*type));
    }
  }
}

/// In place: if most objects are roots, a copy would not fit the memory budget.
void RebuiltGraph::keep_only(const std::vector<bool>& is_root) {
  std::size_t kept = 0;
  for (std::size_t object = 0; object < roots_.size(); ++object) {
    if (is_root[object]) roots_[kept++] = roots_[object];
  }
  roots_.resize(kept);
}

}  // namespace gclab::bench::hprof
