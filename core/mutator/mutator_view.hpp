// A mutator's hot calls, compiled for the heap that it has. A JVM builds the slot width and the barrier into
// the program; this is how a runtime in C++ does so.
//
//   long length(auto m, Ref list) { return list ? 1 + length(m, m.load(list, kNext)) : 0; }
//   specialize(mutator, [&](auto m) { return length(m, list); });
#pragma once

#include <gclab/core/mutator/mutator.hpp>

namespace gclab {

/// To pass by value. Each call means what the Mutator's does, and it converts to that for all others.
/// `kStores` is the usual form of stores in a direct heap (fast_paths.h), or else GCLAB_STORES_GENERAL.
template <int kStores>
class MutatorView {
 public:
  operator Mutator&() const { return *mutator_; }
  Heap& heap() const { return mutator_->heap(); }
  void poll() const { mutator_->poll(); }

  Ref allocate(const RecordType& type) const { return mutator_->allocate(type); }
  Ref allocate_references(std::size_t length, Tag tag = 0) const {
    return mutator_->new_array<true>(Kind::kReferenceArray, tag, length, slot_size(), alignment());
  }
  template <class Element>
  Ref allocate_array(std::size_t length, Tag tag = 0) const {
    return mutator_->new_array<true>(Kind::kDataArray, tag, length, Mutator::element_size<Element>(),
                                     alignment());
  }

  Ref load(Operand object, std::size_t index) const {
    if constexpr (!kDirect) return mutator_->load(object, index);
    GCLAB_ASSERT(mutator_->has_slot(object.get(), index), "load() from a slot that the object does not have");
    return detail::from_c(gclab_load_directly(read(object), index));
  }

  [[gnu::always_inline]] void store(Operand object, std::size_t index, Operand value) const {
    if constexpr (!kDirect) return mutator_->store(object, index, value);
    GCLAB_ASSERT(mutator_->has_slot(object.get(), index), "store() to a slot that the object does not have");
    gclab_store_directly(kStores, &mutator_->fast_, read(object), index, read(value));
  }

 private:
  template <class Code>
  friend decltype(auto) specialize(Mutator& mutator, Code&& code);

  static constexpr bool kDirect = kStores != GCLAB_STORES_GENERAL;

  explicit MutatorView(Mutator& mutator) : mutator_{&mutator} {}

  static gclab_ref read(Operand operand) { return detail::to_c(*operand.object_); }
  Bytes slot_size() const { return kDirect ? 4_B : mutator_->format().slot_size(); }
  Bytes alignment() const { return kDirect ? kWord : mutator_->format().object_alignment(); }

  Mutator* mutator_;
};

/// Calls `code` with the fastest view that the heap allows, which stays good for the mutator's life.
template <class Code>
decltype(auto) specialize(Mutator& mutator, Code&& code) {
  const gclab_fast_paths& paths = mutator.fast_paths();
  switch (paths.direct ? int{paths.usual_stores} : GCLAB_STORES_GENERAL) {
    case GCLAB_STORES_NARROW:
      return code(MutatorView<GCLAB_STORES_NARROW>{mutator});
    case GCLAB_STORES_NARROW_BY_ZONES:
      return code(MutatorView<GCLAB_STORES_NARROW_BY_ZONES>{mutator});
    case GCLAB_STORES_NARROW_BY_LINES:
      return code(MutatorView<GCLAB_STORES_NARROW_BY_LINES>{mutator});
    default:
      return code(MutatorView<GCLAB_STORES_GENERAL>{mutator});
  }
}

}  // namespace gclab
