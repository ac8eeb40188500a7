#include <algorithm>

#include <fmt/format.h>

#include <gclab/bench/hprof/liveness.hpp>

namespace gclab::bench::hprof {
namespace {

// Live dumps of JDK 7 to 25 have up to 4 unreachable objects for each class, filler aside, and hardly a head
// of an unusual kind. Starting a JVM leaves hundreds of such heads as garbage.
constexpr std::uint64_t kMostObjectsPerClass = 16;
constexpr std::uint64_t kClassesPerUnusualHead = 100;
/// The smallest frame. Few hold more than one object that nothing else does.
constexpr std::uint64_t kStackWordsPerHead = 4;

/// HotSpot plugs the holes that a collection leaves with arrays of int.
bool may_be_filler(const Shape& shape) { return shape.form.element_type == BasicType::kInt; }

class Inference {
 public:
  Inference(const ObjectIndex& index, Links& links, Marker& marker)
      : index_{index}, links_{links}, marker_{marker}, unreachable_(index.size()) {}

  Liveness run(std::optional<Unreachable> fate) && {
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (!links_.is_root[object]) continue;
      ++result_.recorded_roots;
      marker_.mark_from(object);
    }
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (!marker_.is_marked(object)) unreachable_[object] = true;
    }
    root_what_classes_hold();
    count_unreachable();
    count_open_slots();
    result_.is_guess = !fate && result_.unreachable_objects > 0;
    result_.fate = Unreachable::kDrop;
    if (fate == Unreachable::kDrop || (!fate && has_too_many_objects())) return result_;

    const std::vector<bool> is_head = find_heads();
    if (!fate && has_too_many_heads(is_head)) return result_;
    result_.fate = Unreachable::kKeep;
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (is_head[object]) add_root(object);
    }
    return result_;
  }

 private:
  void add_root(ObjectNumber object) {
    if (marker_.is_marked(object)) return;
    links_.is_root[object] = true;
    ++result_.inferred_roots;
    marker_.mark_from(object);
  }

  void root_what_classes_hold() {
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (unreachable_[object] && index_.shape(object).class_name() == Name::kHeldByClass) add_root(object);
    }
    for (const ActiveReference& reference : links_.references) {
      if (index_.shape(reference.referent).class_name() == Name::kReflectionData &&
          index_.shape(reference.holder).class_name() == Name::kSoftReference)
        add_root(reference.holder);
    }
  }

  void count_unreachable() {
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (!unreachable_[object]) continue;
      if (marker_.is_marked(object)) {
        unreachable_[object] = false;
      } else {
        ++result_.unreachable_objects;
        unreachable_besides_filler_ += may_be_filler(index_.shape(object)) ? 0 : 1;
      }
    }
  }

  void count_open_slots() {
    open_slots_ = index_.vm().hidden_classes;
    const auto is_chunk = [](const Shape& shape) { return shape.class_name() == Name::kStackChunk; };
    if (links_.has_virtual_thread_roots || std::ranges::none_of(index_.shapes(), is_chunk)) return;
    std::uint64_t stack_words = 0;
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (!is_chunk(index_.shape(object))) continue;
      result_.lacks_stacks |= !unreachable_[object];
      // The frames lie inside the chunk, which ends where the next object starts.
      if (object + 1 < index_.size()) stack_words += Bytes{index_.id(object + 1) - index_.id(object)} / kWord;
    }
    if (result_.lacks_stacks) open_slots_ += stack_words / kStackWordsPerHead;
  }

  bool has_too_many_objects() const {
    if (!index_.vm().omits_class_fields) return result_.unreachable_objects > 0;
    return open_slots_ == 0 && unreachable_besides_filler_ > kMostObjectsPerClass * index_.vm().classes;
  }

  /// The fewest unmarked objects that reach all the others. Of those from which a first round of marking has
  /// to start, each can be reached only from later ones. So a second round, backwards, leaves the heads.
  std::vector<bool> find_heads() const {
    std::vector<bool> is_head = unreachable_;
    std::unique_ptr<Marker> trial = marker_.copy();
    const auto starts_at = [&](ObjectNumber object) {
      if (trial->is_marked(object)) return false;
      trial->mark_from(object);
      return true;
    };
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (is_head[object]) is_head[object] = starts_at(object);
    }
    trial = marker_.copy();
    for (ObjectNumber object = index_.size(); object-- > 0;) {
      if (is_head[object]) is_head[object] = starts_at(object);
    }
    return is_head;
  }

  bool is_usual_head(const Shape& shape) const {
    if (shape.form.kind == ObjectKind::kPrimitiveArray)
      return may_be_filler(shape) || index_.vm().has_metadata_arrays;
    return shape.form.kind == ObjectKind::kObjectArray || shape.class_name() == Name::kOftenHeldByVm ||
           shape.class_name() == Name::kSoftReference;
  }

  bool has_too_many_heads(const std::vector<bool>& is_head) const {
    std::vector<bool> is_referent(index_.size());
    for (const ActiveReference& reference : links_.references) is_referent[reference.referent] = true;
    std::uint64_t heads = 0;
    std::uint64_t unusual = 0;
    for (ObjectNumber object = 0; object < index_.size(); ++object) {
      if (!is_head[object]) continue;
      heads += may_be_filler(index_.shape(object)) ? 0 : 1;
      // A collection would have cleared the reference to it.
      unusual += is_referent[object] || !is_usual_head(index_.shape(object)) ? 1 : 0;
    }
    const std::uint64_t classes = index_.vm().classes;
    return heads > open_slots_ + kMostObjectsPerClass * classes ||
           unusual > open_slots_ + classes / kClassesPerUnusualHead;
  }

  const ObjectIndex& index_;
  Links& links_;
  Marker& marker_;
  std::vector<bool> unreachable_;
  Liveness result_;
  std::uint64_t unreachable_besides_filler_ = 0;
  std::uint64_t open_slots_ = 0;  ///< Omitted references that may lead to anything.
};

}  // namespace

std::string Liveness::note_on_guess(std::string_view path) const {
  const bool kept = fate == Unreachable::kKeep;
  return fmt::format(
      "note: {}: no root reaches {} of the objects, and the file does not say whether they were live{}. "
      "It looks like a dump of {}; \"--unreachable {}\" {}",
      path, unreachable_objects, lacks_stacks ? " (it lacks the stacks of parked virtual threads)" : "",
      kept ? "live objects, so they are kept" : "all objects, so they are garbage", kept ? "drop" : "keep",
      kept ? "makes them garbage" : "keeps them");
}

Liveness infer_roots(const ObjectIndex& index, Links& links, Marker& marker,
                     std::optional<Unreachable> fate) {
  return Inference{index, links, marker}.run(fate);
}

}  // namespace gclab::bench::hprof
