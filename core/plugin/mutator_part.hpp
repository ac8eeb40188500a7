// What a collector keeps for each mutator, such as a log or an allocation cursor, and the slow paths that use
// it. The mutator's thread owns it while it runs, and a pause or a handshake while it does not.
#pragma once

#include <functional>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {

class Collector;
struct Allocation;

namespace detail {
class Mutators;
}

class GCLAB_API MutatorPart {
 public:
  virtual ~MutatorPart() = default;

  /// Serves the mutator's requests for a TLAB or an object. By default, Collector::allocate() does.
  virtual Span allocate(Collector& collector, const Allocation& request);

  // The barriers' slow paths. None is a safepoint. ReferenceFormat reads and replaces what is in a slot.
  // They never see an immediate: a store of one, or over one, is a store of null or over null.

  /// Another mutator may store there first, and a compare-and-swap may yet fail.
  virtual void before_store(Ref /*object*/, Address /*slot*/, Ref /*old_value*/, Ref /*new_value*/) {}
  /// Returns what the mutator gets in place of `value`.
  virtual Ref after_load(Address /*slot*/, Ref value) { return value; }
  /// The same for all that is read from a reference object, before the load barrier. It may return null.
  virtual Ref after_weak_load(Ref /*reference*/, Ref value) { return value; }
  /// True if the reference object counts as cleared, though the collector has yet to clear it. Its referent
  /// was there a moment ago. A load from it then gives null, and goes no further.
  virtual bool has_lapsed(Ref /*reference*/) const { return false; }
  /// For each root that holds an object, after Pause::defer_roots(). Returns what the root is to hold. A root
  /// may come again, also with a value that a mutator has stored since.
  virtual Ref take_root(Ref value) { return value; }

  /// The object has been registered for finalization, so it must not be freed unless a trace finds it dead.
  virtual void note_finalizable(Ref /*object*/) {}

  /// Hands in what it holds: before each pause of the collector's, in each handshake, and at its end.
  /// Other mutators' parts may be doing so too.
  virtual void flush() {}

 protected:
  /// For allocate(), before it claims memory: makes the mutator wait for the collector, and reports that as a
  /// stall. Pauses and handshakes go ahead meanwhile, so `wait` must touch neither the heap nor this part.
  /// False at once in a critical section, since the collector may be waiting for that to end.
  bool stall(const char* reason, FunctionRef<void()> wait) const { return stall_(reason, wait); }

 private:
  friend class detail::Mutators;
  std::function<bool(const char*, FunctionRef<void()>)> stall_;
};

}  // namespace gclab
