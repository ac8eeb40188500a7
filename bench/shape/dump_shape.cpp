#include <limits>

#include <gclab/bench/shape/dump_shape.hpp>

namespace gclab::bench::shape {
namespace {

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

class TableMarker final : public hprof::Marker {
 public:
  TableMarker(const SlotTable& slots, ObjectNumber objects) : slots_{slots}, marks_(objects) {}

  /// False if it was marked before.
  bool mark(ObjectNumber object) {
    if (marks_[object]) return false;
    marks_[object] = true;
    return true;
  }

  void mark_from(ObjectNumber start) override {
    const auto reach = [&](ObjectNumber object) {
      if (mark(object)) stack_.push_back(object);
    };
    for (reach(start); !stack_.empty();) {
      const ObjectNumber object = stack_.back();
      stack_.pop_back();
      slots_.for_each_target(object, reach);
    }
  }

  bool is_marked(ObjectNumber object) const override { return marks_[object]; }
  std::unique_ptr<Marker> copy() const override { return std::make_unique<TableMarker>(*this); }

 private:
  const SlotTable& slots_;
  std::vector<bool> marks_;
  std::vector<ObjectNumber> stack_;
};

Levels levels_of(const SlotTable& slots, const hprof::Links& links, const hprof::ObjectIndex& index) {
  std::vector<ObjectNumber> roots;
  for (ObjectNumber object = 0; object < index.size(); ++object) {
    if (links.is_root[object]) roots.push_back(object);
  }
  TableMarker reached{slots, index.size()};
  Levels levels = Levels::walk(
      std::move(roots), [&](ObjectNumber object) { return reached.mark(object); },
      [&](ObjectNumber object, auto visit) { slots.for_each_target(object, visit); });
  for (const auto& [holder, referent] : links.references) {
    if (!outlives_collection(index.shape(holder).strength()) && reached.is_marked(holder) &&
        reached.is_marked(referent))
      levels.add_weak_references(1);
  }
  return levels;
}

}  // namespace

DumpShape shape_of_dump(hprof::ByteInput& input, const hprof::ObjectIndex& index,
                        std::optional<hprof::Unreachable> fate) {
  SlotTable slots{index};
  hprof::Links links = read_links(input, index, slots);
  TableMarker marker{slots, index.size()};
  const hprof::Liveness liveness = infer_roots(index, links, marker, fate);
  return {links.dangling_references, liveness, levels_of(slots, links, index)};
}

}  // namespace gclab::bench::shape
