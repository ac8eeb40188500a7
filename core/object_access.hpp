// Reading and writing objects. Nothing here is a safepoint, so a Ref stays good across all of it.
// An object must not be null. Indices are checked only in builds with assertions.
#pragma once

#include <concepts>
#include <span>

#include <gclab/core/barrier.hpp>
#include <gclab/core/check.hpp>
#include <gclab/core/codec.hpp>
#include <gclab/core/forced_paths.hpp>
#include <gclab/core/record.hpp>

namespace gclab {

class Local;
class Global;

namespace detail {
class Runtime;
}

/// A parameter that takes a Ref, a Local or a Global, and reads it inside the call. That makes
/// `store(local, 0, allocate(type))` safe in whichever order the compiler evaluates the arguments.
/// It is no root itself: one that was made from a Ref goes stale as that does.
class Operand {
 public:
  Operand(const Ref& object) : object_{&object} {}
  template <class Root>
  requires std::same_as<Root, Local> || std::same_as<Root, Global> Operand(const Root& root)
      : object_{root.slot()} {}

  Ref get() const { return *object_; }

 private:
  const Ref* object_;
};

class GCLAB_API ObjectAccess {
 public:
  ObjectAccess(const ReferenceFormat& format, const Barrier& barrier) : format_{format}, barrier_{barrier} {}
  /// A pause may change the barrier, and a copy would not hear of it.
  ObjectAccess(const ObjectAccess&) = delete;
  ObjectAccess& operator=(const ObjectAccess&) = delete;
  ~ObjectAccess() { hand_in_log(); }

  static Kind kind(Operand object) { return header_of(object.get()).kind(); }
  static Tag tag(Operand object) { return header_of(object.get()).tag(); }
  /// With its header and padding.
  static Bytes size(Operand object) { return header_of(object.get()).size(); }
  /// The length of a reference array, or the number of references in a record.
  std::size_t reference_count(Operand object) const {
    const Header header = header_of(object.get());
    return format_.visit([&]<class Codec>(const Codec&) { return slots_of<Codec>({}, header).size(); });
  }

  Ref load(Operand object, std::size_t index) const {
    GCLAB_ASSERT(has_slot(object.get(), index), "load() from a slot that the object does not have");
    return format_.read(object.get(), index);
  }

  [[gnu::always_inline]] void store(Operand object, std::size_t index, Operand value) const {
    GCLAB_ASSERT(has_slot(object.get(), index), "store() to a slot that the object does not have");
    const Ref holder = object.get();
    const Ref stored = value.get();
    Address slot;
    if (store_path_ == StorePath::kNarrow) [[likely]] {
      slot = store_slot(format_.narrow(), holder, index, stored);
    } else if (store_path_ == StorePath::kWide) {
      slot = store_slot(Wide{}, holder, index, stored);
    } else {
      return store_slowly(holder, index, stored);
    }
    barrier_.after_store(slot, stored);
  }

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
  /// For a reference that snapshot marking might else never find.
  void log_for_snapshot(Ref object) const;

 private:
  friend class detail::Runtime;

  /// One value, so that the usual store makes one test before its barrier.
  enum class StorePath : std::uint8_t { kNarrow, kWide, kSlow };

  StorePath choose_store_path() const;
  void adopt(const Barrier& barrier, const ForcedPaths& forced);
  void store_slowly(Ref object, std::size_t index, Ref value) const;
  void hand_in_log(std::size_t most_kept = 0) const;

  bool has_slot(Ref object, std::size_t index) const {
    return object && !header_of(object).is_reference_object() && index < reference_count(object);
  }

  ReferenceFormat format_;
  Barrier barrier_;
  const ForcedPaths* forced_ = &ForcedPaths::none();
  StorePath store_path_ = choose_store_path();
  mutable SnapshotLog::Buffer logged_;
};

}  // namespace gclab
