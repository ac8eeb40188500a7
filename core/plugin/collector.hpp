// What a collector is to the heap. Core owns TLABs, roots, safepoints, the GC locker and the retry loop;
// a collector supplies memory and reclaims it. The built-in ones use nothing more than a plug-in can.
#pragma once

#include <memory>

#include <gclab/core/events/events.hpp>
#include <gclab/core/events/log_style.hpp>
#include <gclab/core/object/header.hpp>
#include <gclab/core/plugin/background.hpp>
#include <gclab/core/plugin/barrier.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/core/plugin/mutator_part.hpp>
#include <gclab/core/plugin/pause.hpp>

namespace gclab {

namespace sizing {
struct Plan;
}

struct Allocation {
  Bytes size{};       ///< The object's. Zero when a pause has no allocation to serve.
  Bytes tlab_size{};  ///< Not zero if the request is for a TLAB, of anything from `size` up to this.
  /// A critical section is holding off the collection that is due, so any room will do.
  bool collection_deferred = false;
  /// It belongs in HeapMemory::apart(). Without such a space, that is a hint that it will live long.
  bool permanent = false;

  bool is_tlab() const { return tlab_size != 0_B; }
};

/// When a collector moves objects. One that does so concurrently needs a load barrier.
enum class Moves : std::uint8_t { kNever, kInPauses, kConcurrently };

struct CollectorTraits {
  /// If not, `gclab check` skips the cases that need memory back.
  bool reclaims = true;
  LogStyle log_style{};
  /// It manages HeapMemory::apart(). If not, that is empty.
  bool has_permanent_generation = false;
  /// It leaves a shared archive alone, and takes its writable objects as roots. If not, it runs unshared.
  bool maps_archives = false;
  Moves moves = Moves::kInPauses;
  /// Its Barrier may have `loads`. One that moves concurrently need not say so.
  bool filters_loads = false;
  /// It leaves Pause::pinned() in place. One that never moves need not say so.
  bool pins = false;
  /// It can pin, and has Collector::find_objects().
  bool takes_conservative_roots = false;
  /// It clears and queues references after the pause that decides on them: see MutatorPart::has_lapsed().
  bool clears_concurrently = false;
  /// In a pause, each space is objects and filler from its bottom to its top. If not, see Collector::holds().
  bool walkable = true;
  /// A larger object never goes into a TLAB. At least 1 KiB.
  Bytes largest_tlab_object = Header::kMaxSize;

  /// Turns the flags into a reservation, a geometry and thread counts. Null is sizing::size_whole_heap.
  void (*size)(sizing::Plan&) = nullptr;
  /// Flags, or titles of groups, that tune generations or concurrent cycles and that it heeds too. Its own
  /// flags, and those that concern any heap, need no mention. Giving another draws a note.
  std::vector<std::string> heeds{};
  /// Exceptions to all of those, such as "Workers". Without "ParallelGCThreads" it works alone.
  std::vector<std::string> ignores{};
  /// The names of its generations, if it has such parts.
  std::string young{};
  std::string old{};

  bool may_filter_loads() const { return filters_loads || moves == Moves::kConcurrently; }
  bool can_pin() const { return pins || moves == Moves::kNever; }
};

class Collector : public Part<Collector, HeapContext, CollectorTraits> {
 public:
  static constexpr const char* kKind = "collector";

  /// Asked again after each of its pauses, and for each handshake.
  virtual Barrier barrier() const { return Barrier::none(); }

  /// For each mutator that attaches, and each VM operation. No pause runs meanwhile.
  virtual std::unique_ptr<MutatorPart> attach() { return std::make_unique<MutatorPart>(); }

  /// For logs, results and the verifier. In a pause.
  virtual HeapUsage usage() const = 0;

  /// If usage() has regions, what is walked in place of its spaces: the objects of each, end to end.
  virtual std::vector<Span> regions_in_use() const { return {}; }
  /// For the verifier, about each reachable object. False if it lies in memory that counts as free.
  virtual bool holds(Ref /*object*/) const { return true; }
  /// For the verifier, about each reachable reference. False if a remembered set lacks it.
  virtual bool accounts_for(Address /*slot*/, Ref /*target*/) const { return true; }
  /// For the verifier, after a collection: checks tables of its own. Says what is wrong, or nothing.
  virtual std::string find_fault() const { return {}; }

  /// usage() while the mutators run, for live counters and after a concurrent cycle. Null if that is unsafe.
  virtual std::optional<HeapUsage> sample_usage() const { return std::nullopt; }

  /// Memory that need not be zeroed, or an empty span. Never collects. Mutators call it at the same time.
  /// Outside a TLAB, the first word stays as it is until the header replaces it, atomically and last.
  virtual Span allocate(const Allocation& request) = 0;

  /// Reclaims memory, with the world stopped and every TLAB retired, and then serves `pending`, which is
  /// never a TLAB. An empty span means out of memory. Each collection it runs is a CollectionScope.
  virtual Span collect(Pause& pause, const Allocation& pending) = 0;

  /// Under GCConservativeRoots, first in each pause, with every TLAB retired. The `words` ascend, and lie in
  /// the heap. For each that points into an object which no collection has found dead, it sets that object.
  virtual void find_objects(std::span<const Address> /*words*/, std::span<Ref> /*objects*/) {}

  /// Null unless the collector also works concurrently with the mutators.
  virtual ConcurrentWork* concurrent_work() { return nullptr; }
};

}  // namespace gclab
