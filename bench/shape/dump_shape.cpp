#include <limits>

#include <gclab/bench/hprof/links.hpp>
#include <gclab/bench/shape/dump_shape.hpp>

namespace gclab::bench::shape {
namespace {

using hprof::ObjectKind;
using hprof::ObjectNumber;

/// Every object's slots, end to end. Each has a place of its own, so link() needs no lock.
class SlotTable final : public hprof::LinkSink {
 public:
  explicit SlotTable(const hprof::ObjectIndex& index) : starts_(std::size_t{index.size()} + 1) {
    for (ObjectNumber object = 0; object < index.size(); ++object)
      starts_[object + 1] = starts_[object] + index.shape(object).references();
    targets_.assign(starts_.back(), kNull);
  }

  std::span<std::byte> begin_object(ObjectNumber /*object*/, const hprof::ObjectRecord& /*record*/) override {
    return {};
  }

  void link(ObjectNumber object, std::size_t slot, ObjectNumber target) override {
    targets_[starts_[object] + slot] = target;
  }

  void for_each_target(ObjectNumber object, auto visit) const {
    for (std::size_t slot = starts_[object]; slot < starts_[object + 1]; ++slot) {
      if (targets_[slot] != kNull) visit(targets_[slot]);
    }
  }

 private:
  /// An index holds at most this many objects, so none has it for a number.
  static constexpr ObjectNumber kNull = std::numeric_limits<ObjectNumber>::max();

  std::vector<std::size_t> starts_;
  std::vector<ObjectNumber> targets_;
};

std::uint64_t count_of(ObjectKind kind, const hprof::ObjectIndex& index) {
  std::uint64_t count = 0;
  for (const hprof::Shape& alike : index.shapes()) count += alike.form.kind == kind ? alike.objects : 0;
  return count;
}

}  // namespace

DumpShape shape_of_dump(hprof::ByteInput& input, const hprof::ObjectIndex& index) {
  SlotTable slots{index};
  const hprof::Links links = read_links(input, index, slots);
  std::vector<ObjectNumber> roots;
  for (ObjectNumber object = 0; object < index.size(); ++object) {
    if (links.is_root[object]) roots.push_back(object);
  }

  std::vector<bool> reached(index.size());
  const auto mark = [&](ObjectNumber object) {
    if (reached[object]) return false;
    reached[object] = true;
    return true;
  };
  return {.census = {.objects = index.size(),
                     .instances = count_of(ObjectKind::kInstance, index),
                     .object_arrays = count_of(ObjectKind::kObjectArray, index),
                     .primitive_arrays = count_of(ObjectKind::kPrimitiveArray, index),
                     .classes = count_of(ObjectKind::kClass, index),
                     .dangling_references = links.dangling_references},
          .levels = Levels::walk(std::move(roots), mark, [&](ObjectNumber object, auto visit) {
            slots.for_each_target(object, visit);
          })};
}

}  // namespace gclab::bench::shape
