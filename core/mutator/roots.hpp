// Roots: the only references from outside the heap that a collection knows of, and updates.
// Read and write them only on a thread whose Mutator is running.
#pragma once

#include <functional>
#include <span>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/mutator/mutator.hpp>

namespace gclab {

namespace detail {
class RootRegistry;
}

/// A root for one scope of one mutator. It costs a push and a pop.
class Local {
 public:
  explicit Local(Mutator& mutator, Operand object = Ref{})
      : Local{detail::Internals::fast_paths(mutator), object.get()} {}
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() {
    GCLAB_ASSERT(Address::of(slot_ + 1) == Address::of(paths_.locals),
                 "Locals must die in reverse order of birth");
    paths_.locals = Address::of(slot_).as<gclab_ref>();
  }

  Ref get() const { return *slot_; }
  void set(Operand object) { *slot_ = object.get(); }
  explicit operator bool() const { return static_cast<bool>(get()); }

 private:
  friend class Operand;

  Local(gclab_fast_paths& paths, Ref value)
      : paths_{paths}, slot_{Address::of(gclab_claim_local(&paths)).as<Ref>()} {
    *slot_ = value;
  }
  Ref* slot() const { return slot_; }

  gclab_fast_paths& paths_;
  Ref* slot_;
};

/// A root of any lifetime within the heap's, for any mutator. Making, moving and destroying one takes a
/// lock, and needs no mutator.
class GCLAB_API Global {
 public:
  explicit Global(Heap& heap);
  Global(Mutator& mutator, Operand object) : Global{mutator.heap()} { set(object); }
  /// Both leave `other` null. It must be of the same heap.
  Global(Global&& other) noexcept;
  Global& operator=(Global&& other) noexcept;
  ~Global();

  Ref get() const { return Operand{*this}.get(); }
  void set(Operand object) {
    const Ref value = object.get();
    if (barrier_ != nullptr) [[unlikely]]
      return detail::RootBarrier::write(object_, value);
    object_ = value;
  }
  explicit operator bool() const { return static_cast<bool>(get()); }

 private:
  friend class Operand;
  friend class Pin;
  friend class detail::RootRegistry;
  Ref* slot() const { return &object_; }
  const detail::RootBarrier* const* barrier() const { return &barrier_; }

  mutable Ref object_;
  const detail::RootBarrier* barrier_ = nullptr;  ///< Null if a pause always takes it: see RootRegistry.
  detail::RootRegistry& registry_;
  std::size_t index_ = 0;
};

/// A root whose object stays where it is, while collections go on around it. So a pointer into the object is
/// good for the Pin's life, on any thread. Making and destroying one takes a lock.
class GCLAB_API Pin {
 public:
  /// Throws ConfigError under a collector that cannot pin, and names those that can.
  Pin(Mutator& mutator, Operand object);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin();

  Ref get() const { return root_.get(); }

 private:
  friend class Operand;
  friend class detail::RootRegistry;
  Ref* slot() const { return root_.slot(); }
  const detail::RootBarrier* const* barrier() const { return root_.barrier(); }

  Global root_;
  std::size_t index_ = 0;
};

/// Roots that a runtime keeps in arrays of its own, such as an interpreter's stack. In each pause, `list`
/// is called one or more times to hand over those arrays. No Ref may be in two of them; null ones are fine.
class GCLAB_API RootSource {
 public:
  using Visitor = FunctionRef<void(std::span<Ref>)>;

  RootSource(Heap& heap, std::function<void(Visitor)> list);
  /// For arrays that only this mutator touches, and on its thread. A concurrent collector can then take them
  /// outside its pauses: `list` may be called at any safepoint of the mutator, or while it is blocked.
  RootSource(Mutator& owner, std::function<void(Visitor)> list);
  RootSource(const RootSource&) = delete;
  RootSource& operator=(const RootSource&) = delete;
  ~RootSource();

 private:
  friend class detail::RootRegistry;

  detail::RootList list_;
  detail::RootRegistry& registry_;
  detail::MutatorState* owner_ = nullptr;
  std::size_t index_ = 0;
};

/// Memory that pauses scan as they do a stack: an object that any aligned word of it points into stays alive,
/// and where it is. Only running mutators may write there. Making and destroying one takes a lock.
class GCLAB_API ConservativeRange {
 public:
  /// Throws ConfigError unless the heap has GCConservativeRoots.
  ConservativeRange(Heap& heap, std::span<const std::byte> memory);
  ConservativeRange(const ConservativeRange&) = delete;
  ConservativeRange& operator=(const ConservativeRange&) = delete;
  ~ConservativeRange();

 private:
  friend class detail::RootRegistry;

  Span memory_;
  detail::RootRegistry& registry_;
  std::size_t index_ = 0;
};

}  // namespace gclab
