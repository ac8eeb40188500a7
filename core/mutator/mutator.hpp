// A thread's attachment to a heap: allocation, object access, safepoints and requests for a collection.
//
// A *safepoint* is any allocation, poll(), collect(), execute(), BlockingRegion or CriticalSection
// boundary. Objects may move there, so only roots (roots.hpp) stay good across one. Under GCConservativeRoots
// so does all that the thread's stack and registers point into.
#pragma once

#include <type_traits>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/mutator/mutator_state.hpp>
#include <gclab/core/mutator/object_access.hpp>

namespace gclab {

class Heap;
class VmOperation;

namespace detail {
struct Runtime;
}  // namespace detail

enum class Collection : std::uint8_t { kYoung, kFull };

/// Asks for an object to be permanent: `mutator.allocate(type, Permanent{})`.
struct Permanent {};

/// One per thread and heap. A thread that is attached to two heaps must be in a BlockingRegion of all
/// but one, or their pauses deadlock.
class alignas(64) GCLAB_API Mutator : public ObjectAccess {
 public:
  explicit Mutator(Heap& heap);
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;
  ~Mutator();

  Heap& heap() const { return heap_; }

  // New objects are zeroed. When the heap has no room, allocate throws OutOfMemory and try_allocate
  // returns null; either way it stays usable.

  Ref allocate(const RecordType& type) { return new_object<true>(type.header(), type.size()); }
  Ref try_allocate(const RecordType& type) { return new_object<false>(type.header(), type.size()); }

  Ref allocate_references(std::size_t length, Tag tag = 0) {
    return new_array<true>(Kind::kReferenceArray, tag, length, format().slot_size());
  }
  Ref try_allocate_references(std::size_t length, Tag tag = 0) {
    return new_array<false>(Kind::kReferenceArray, tag, length, format().slot_size());
  }

  template <class Element>
  Ref allocate_array(std::size_t length, Tag tag = 0) {
    return new_array<true>(Kind::kDataArray, tag, length, element_size<Element>());
  }
  template <class Element>
  Ref try_allocate_array(std::size_t length, Tag tag = 0) {
    return new_array<false>(Kind::kDataArray, tag, length, element_size<Element>());
  }

  // For what a runtime keeps about its program: types, symbols and constants. They are ordinary objects, in
  // the permanent generation if the heap has one, and else in the old one if it has room. These are slow.

  Ref allocate(const RecordType& type, Permanent /*where*/) {
    return allocate_slowly(type.header(), true, true);
  }
  Ref allocate_references(std::size_t length, Tag tag, Permanent /*where*/) {
    return new_array<true, true>(Kind::kReferenceArray, tag, length, format().slot_size());
  }
  template <class Element>
  Ref allocate_array(std::size_t length, Tag tag, Permanent /*where*/) {
    return new_array<true, true>(Kind::kDataArray, tag, length, element_size<Element>());
  }

  /// Lets a waiting pause or handshake go ahead. Call it in loops that run long and do not allocate.
  void poll() {
    if (state_.safepoint.stop_requested()) [[unlikely]]
      answer_poll();
  }

  /// An explicit collection; kFull is Java's System.gc().
  void collect(Collection collection = Collection::kFull);

  /// Runs the operation and waits for it. False if its prologue cancelled it.
  bool execute(VmOperation& operation);

  /// A non-zero number that stays the object's own wherever it moves. Not a safepoint.
  std::uint32_t identity_hash(Operand object);

  /// Under GCConservativeRoots, for a runtime that switches stacks: the one that this mutator is about to run
  /// on. Empty is the thread's own. Those that it has left are not scanned, unless they are
  /// ConservativeRanges.
  void switch_stack(std::span<const std::byte> stack);

 private:
  friend struct detail::Internals;
  template <int>
  friend class MutatorView;

  template <class Element>
  static constexpr Bytes element_size() {
    static_assert(std::is_trivially_copyable_v<Element> && alignof(Element) <= kWord.count);
    return {sizeof(Element)};
  }

  template <bool kThrows>
  Ref new_object(Header header, Bytes size) {
    if (!gclab_has_room(&fast_, size.count)) [[unlikely]]
      return allocate_slowly(header, kThrows);
    return detail::from_c(gclab_bump(&fast_, header.bits(), size.count));
  }

  template <bool kThrows, bool kIsPermanent = false>
  Ref new_array(Kind kind, Tag tag, std::size_t length, Bytes element) {
    return new_array<kThrows, kIsPermanent>(kind, tag, length, element, format().object_alignment());
  }
  template <bool kThrows, bool kIsPermanent = false>
  Ref new_array(Kind kind, Tag tag, std::size_t length, Bytes element, Bytes alignment) {
    GCLAB_CHECK(tag <= Header::kMaxArrayTag, "an array's tag is above Header::kMaxArrayTag");
    Bytes payload;
    if (__builtin_mul_overflow(length, element.count, &payload.count) || payload > Header::kMaxSize - kWord)
        [[unlikely]] {
      return kThrows ? throw OutOfMemory{Shortage::kArraySize} : Ref{};
    }
    const Bytes size = Header::size_for(payload, alignment);
    const Header header = Header::array(kind, tag, payload, kind == Kind::kReferenceArray ? length : 0, size);
    return kIsPermanent ? allocate_slowly(header, kThrows, true) : new_object<kThrows>(header, size);
  }

  /// Not cold, which would compile it for size: it runs for every step of zeroing.
  Ref allocate_slowly(Header header, bool throws, bool permanent = false);
  [[gnu::cold]] void answer_poll();

  detail::MutatorState state_{*this, fast_};
  Heap& heap_;
};

/// Under GCConservativeRoots, keeps the object alive up to here, even if the compiler has kept no pointer
/// into it. It costs no instruction.
inline void keep_alive(Ref object) { __asm__ volatile("" : : "r"(object.bits()) : "memory"); }

namespace detail {

/// The one door through which the library's other classes reach into a Mutator or a Heap.
struct GCLAB_API Internals {
  static MutatorState& state(Mutator& mutator) { return mutator.state_; }
  static gclab_fast_paths& fast_paths(Mutator& mutator) { return mutator.fast_; }
  static Ref allocate(Mutator& mutator, Header header) {
    return mutator.new_object<true>(header, header.size());
  }
  static bool has_lapsed(const Mutator& mutator, Ref reference) { return mutator.has_lapsed(reference); }
  static Ref load_weakly(Mutator& mutator, Ref reference, std::size_t index) {
    return mutator.load_weakly(reference, index);
  }
  /// Only the load barrier hears of it.
  static Ref peek(const ObjectAccess& objects, Ref reference, std::size_t index) {
    return objects.pass_load_barrier(reference, index, objects.format_.read_any(reference, index));
  }
  static const Barrier& barrier(const ObjectAccess& objects) { return objects.barrier_; }
  static void store(Mutator& mutator, Ref reference, std::size_t index, Ref value) {
    mutator.store_unchecked(reference, index, value);
  }
  static Runtime& runtime(Heap& heap);
  static Runtime& runtime(Mutator& mutator) { return runtime(mutator.heap_); }
};

}  // namespace detail

/// While it lives, pauses go ahead without this mutator, which must touch neither objects nor roots.
/// For waiting on input, locks and other threads. Regions do not nest.
class [[nodiscard]] BlockingRegion {
 public:
  explicit BlockingRegion(Mutator& mutator) : mutator_{mutator} {
    detail::Internals::state(mutator_).safepoint.block();
  }
  BlockingRegion(const BlockingRegion&) = delete;
  BlockingRegion& operator=(const BlockingRegion&) = delete;
  ~BlockingRegion() {
    detail::Internals::state(mutator_).safepoint.unblock();
    mutator_.poll();  // The region may have been too short for whoever asks for a handshake to catch it.
  }

 private:
  Mutator& mutator_;
};

/// HotSpot's GC locker: while one lives, nothing moves, so raw pointers into objects stay good, even in a
/// BlockingRegion. A collection that falls due or is asked for runs when the last section ends, and new
/// sections wait for it. Allocation inside one never waits: it expands the heap or fails. Sections nest.
class [[nodiscard]] GCLAB_API CriticalSection {
 public:
  explicit CriticalSection(Mutator& mutator) : mutator_{mutator} {
    detail::MutatorState& state = detail::Internals::state(mutator_);
    if (state.gate_closed && state.critical_depth == 0) [[unlikely]]
      await_open_gate();
    ++state.critical_depth;
  }
  CriticalSection(const CriticalSection&) = delete;
  CriticalSection& operator=(const CriticalSection&) = delete;
  ~CriticalSection() {
    detail::MutatorState& state = detail::Internals::state(mutator_);
    if (--state.critical_depth == 0 && state.gate_closed) [[unlikely]]
      run_deferred_collection();
  }

 private:
  void await_open_gate();
  void run_deferred_collection();

  Mutator& mutator_;
};

}  // namespace gclab
