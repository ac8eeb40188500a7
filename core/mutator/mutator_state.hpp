// The part of a mutator that a pause reads and resets. Its thread owns it while running, and the
// stopper while it is blocked.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <gclab/core/base/check.hpp>
#include <gclab/core/mutator/object_access.hpp>
#include <gclab/core/mutator/tlab.hpp>
#include <gclab/core/os/mapping.hpp>
#include <gclab/core/os/safepoint.hpp>

namespace gclab::detail {

/// The slots of a mutator's Locals. They are not in the Locals themselves, which so stay in registers.
class LocalStack {
 public:
  static constexpr std::size_t kCapacity = std::size_t{1} << 20;

  explicit LocalStack(gclab_fast_paths& paths) : paths_{paths} {
    paths.locals = storage_.span().start.as<gclab_ref>();
    paths.locals_end = paths.locals + kCapacity;
  }

  std::span<Ref> slots() const {
    return {storage_.span().start.as<Ref>(), Address::of(paths_.locals).as<Ref>()};
  }

 private:
  Mapping storage_ = Mapping::zeroed(Bytes{kCapacity * sizeof(Ref)}, 0_B, "a mutator's Locals");
  const gclab_fast_paths& paths_;
};

using RootList = std::function<void(FunctionRef<void(std::span<Ref>)>)>;

struct MutatorState {
  MutatorState(ObjectAccess& objects, gclab_fast_paths& paths)
      : tlab{paths}, locals{paths}, access{&objects} {
    paths.poll = safepoint.word();
  }

  Tlab tlab;
  LocalStack locals;
  SafepointState safepoint;
  ObjectAccess* access;  ///< It has the collector's part, and its own copy of the barrier.
  std::uint32_t last_hash = 0;
  unsigned critical_depth = 0;
  bool gate_closed = false;  ///< A collection waits for the critical sections to end: see GcLocker.

  Bytes tlab_size;              ///< For the next refill; zero if TLABs are off.
  Bytes allocated;              ///< Since the last collection.
  double allocation_share = 0;  ///< Its recent part of all mutators' allocation.
  Bytes obtained;               ///< Ever: its objects, and the room that is left in its TLAB.

  std::vector<const RootList*> root_sources;  ///< Those that it owns.

  /// Its own: the Locals, and the arrays of those.
  void list_roots(FunctionRef<void(std::span<Ref>)> visit) const {
    visit(locals.slots());
    for (const RootList* list : root_sources) (*list)(visit);
  }

  /// Leaves what remains of the TLAB as filler. An empty buffer retires it.
  void replace_tlab(Span buffer) {
    obtained = allocated_ever() + buffer.size();
    tlab.replace(buffer);
  }
  Bytes allocated_ever() const { return obtained - tlab.free(); }
};

}  // namespace gclab::detail
