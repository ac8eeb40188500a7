// Reading and writing objects. Nothing here is a safepoint, so a Ref stays good across all of it.
// An object must be neither null nor an immediate. Indices are checked only in builds with assertions.
#pragma once

#include <concepts>
#include <memory>
#include <span>

#include <gclab/core/base/check.hpp>
#include <gclab/core/flags/forced_paths.hpp>
#include <gclab/core/mutator/fast_paths.h>
#include <gclab/core/mutator/root_barrier.hpp>
#include <gclab/core/object/codec.hpp>
#include <gclab/core/object/record.hpp>
#include <gclab/core/plugin/barrier.hpp>
#include <gclab/core/plugin/mutator_part.hpp>

namespace gclab {

class Local;
class Mutator;
class Global;
class Pin;
template <int kStores>
class MutatorView;

namespace detail {
class Mutators;
struct Internals;
struct SlowPaths;

inline gclab_ref to_c(Ref value) { return value.address().as<gclab_object>(); }
inline Ref from_c(gclab_ref value) { return Ref::at(Address::of(value)); }
}  // namespace detail

/// A parameter that takes a Ref, a Local, a Global or a Pin, and reads it inside the call. That makes
/// `store(local, 0, allocate(type))` safe in whichever order the compiler evaluates the arguments.
/// It is no root itself: one that was made from a Ref goes stale as that does.
class Operand {
 public:
  Operand(const Ref& object) : object_{&object} {}
  template <std::same_as<Local> Root>
  Operand(const Root& root) : object_{root.slot()} {}
  template <class Root>
  requires std::same_as<Root, Global> || std::same_as<Root, Pin> Operand(const Root& root)
      : object_{root.slot()}, barrier_{root.barrier()} {}

  Ref get() const {
    if (barrier_ != nullptr && *barrier_ != nullptr) [[unlikely]]
      return (*barrier_)->read(const_cast<Ref&>(*object_));
    return *object_;
  }

 private:
  template <int>
  friend class MutatorView;

  const Ref* object_;
  const detail::RootBarrier* const* barrier_ = nullptr;  ///< A Global's, whose slot is never const.
};

class GCLAB_API ObjectAccess {
 public:
  ObjectAccess(const ReferenceFormat& format, const Barrier& barrier,
               std::unique_ptr<MutatorPart> part = std::make_unique<MutatorPart>());
  /// A pause may change the barrier, and a copy would not hear of it.
  ObjectAccess(const ObjectAccess&) = delete;
  ObjectAccess& operator=(const ObjectAccess&) = delete;
  ~ObjectAccess() { flush(); }

  /// For a JIT compiler. It stays at this address.
  const gclab_fast_paths& fast_paths() const { return fast_; }

  bool is_immediate(Operand value) const { return format_.is_immediate(value.get()); }
  static Kind kind(Operand object) { return header_of(object.get()).kind(); }
  static Tag tag(Operand object) { return header_of(object.get()).tag(); }
  /// With its header and padding.
  static Bytes size(Operand object) { return header_of(object.get()).size(); }
  /// The length of a reference array, or the number of references in a record.
  std::size_t reference_count(Operand object) const {
    const Header header = header_of(object.get());
    return fast_.slot_size == 4 ? header.references(4_B) : header.references(8_B);
  }

  Ref load(Operand object, std::size_t index) const {
    GCLAB_ASSERT(has_slot(object.get(), index), "load() from a slot that the object does not have");
    return detail::from_c(gclab_load(&fast_, detail::to_c(object.get()), index));
  }

  [[gnu::always_inline]] void store(Operand object, std::size_t index, Operand value) const {
    GCLAB_ASSERT(has_slot(object.get(), index), "store() to a slot that the object does not have");
    store_unchecked(object.get(), index, value.get());
  }

  /// Stores `desired` if the slot holds `expected`, atomically, and says whether it did.
  bool compare_and_swap(Operand object, std::size_t index, Operand expected, Operand desired) const;
  // As so many stores, but the holder is tested once, and each card is marked once. Ranges are always
  // checked.

  /// The two ranges may overlap.
  void copy_references(Operand from, std::size_t first, Operand to, std::size_t target,
                       std::size_t count) const;
  void fill_references(Operand object, std::size_t first, std::size_t count, Operand value) const;

  // The three views below are stale after the next safepoint, unless a CriticalSection is open.

  template <class Data>
  static Data& data(Operand record, const Record<Data>& type) {
    GCLAB_ASSERT(tag(record) == type.header().tag() && size(record) == type.size(), "data() of another type");
    return *(record.get().address() + type.data_offset()).template as<Data>();
  }

  template <class Element>
  static std::span<Element> elements(Operand array) {
    const Header header = header_of(array.get());
    GCLAB_ASSERT(header.kind() == Kind::kDataArray, "elements() of what is no data array");
    return {payload_of(array.get()).as<Element>(), header.array_payload().count / sizeof(Element)};
  }

  /// All that follows the references of a record or array, with any padding before a record's data, and the
  /// whole words that ObjectAlignmentInBytes adds after it.
  std::span<std::byte> bytes(Operand object) const {
    const std::span<std::byte> payload{payload_of(object.get()).as(),
                                       header_of(object.get()).payload().count};
    return payload.subspan(format_.slot_size().count * reference_count(object));
  }

 protected:
  const ReferenceFormat& format() const { return format_; }

 private:
  friend class Mutator;
  template <int>
  friend class MutatorView;
  friend class detail::Mutators;
  friend struct detail::Internals;
  friend struct detail::SlowPaths;

  [[gnu::always_inline]] void store_unchecked(Ref object, std::size_t index, Ref value) const {
    gclab_store(&fast_, detail::to_c(object), index, detail::to_c(value));
  }

  void adopt(const Barrier& barrier, const ForcedPaths& forced);
  void flush() const;
  bool has_lapsed(Ref reference) const;
  Ref load_weakly(Ref reference, std::size_t index) const;
  Ref pass_load_barrier(Ref object, std::size_t index, Ref value) const;
  void announce_store(Ref object, Address slot, Ref old_value, Ref new_value) const;
  void mark_card(Address slot, Ref value) const;
  bool has_slow_stores(Ref object) const;
  template <class ValueAt>
  void store_range(Ref object, std::size_t first, std::size_t count, bool downward, ValueAt value_at) const;

  bool has_slot(Ref object, std::size_t index) const {
    return format_.is_object(object) && !header_of(object).is_reference_object() &&
           index < reference_count(object);
  }

  gclab_fast_paths fast_;
  ReferenceFormat format_;
  /// Slots are narrow, and the table of the holders decides which stores are slow.
  bool only_table_ = false;
  Barrier barrier_;
  const ForcedPaths* forced_ = nullptr;
  std::unique_ptr<MutatorPart> part_;
  std::unique_ptr<MutatorPart> log_;  ///< From Barrier::snapshot_log.
};

}  // namespace gclab
