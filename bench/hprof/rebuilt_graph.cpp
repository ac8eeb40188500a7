#include <cstring>
#include <optional>

#include <fmt/format.h>

#include <gclab/bench/hprof/links.hpp>
#include <gclab/bench/hprof/rebuilt_graph.hpp>
#include <gclab/bench/hprof/shared_classes.hpp>

namespace gclab::bench::hprof {
namespace {

Tag tag_of(const Shape& shape) { return hprof::tag_of(shape.form.kind); }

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

}  // namespace

RebuiltGraph::RebuiltGraph(Mutator& mutator, ByteInput& input, const ObjectIndex& index)
    : source_{mutator.heap(), [this](RootSource::Visitor visit) { visit(std::span{roots_}); }} {
  for (const auto& [kind, name] : {std::pair{ObjectKind::kClass, "class"},
                                   {ObjectKind::kInstance, "instance"},
                                   {ObjectKind::kObjectArray, "object"},
                                   {ObjectKind::kPrimitiveArray, "primitive"}})
    mutator.heap().name_tag(tag_of(kind), name);
  allocate_objects(mutator, input, index);
  HeapFiller filler{mutator, roots_, shared_classes_ != 0};
  const Links links = read_links(input, index, filler);
  dangling_references_ = links.dangling_references;
  if (wants_archive(mutator.heap())) archive_classes(mutator, roots_);
  keep_only(links.is_root);
}

void RebuiltGraph::allocate_objects(Mutator& mutator, const ByteInput& input, const ObjectIndex& index) {
  std::vector<std::optional<RecordType>> types;
  for (const Shape& shape : index.shapes()) types.push_back(record_type(mutator.heap(), shape, input));

  Heap& heap = mutator.heap();
  const bool shared = runs_shared(heap);
  const bool has_permanent = heap.sizes().permanent.maximum != 0_B;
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
