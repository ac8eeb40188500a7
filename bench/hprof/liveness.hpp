// Gives a root to the objects that were live in the JVM though no root of the dump reaches them.
//
// HotSpot writes neither the fields of a Class, nor some of its own roots, nor up to JDK 21 the stack of a
// parked virtual thread. Nor does it write whether it collected first. So:
//
//   1. What only a field of Class ever holds is live in any dump.
//   2. If the omitted references can account for all else that is unreachable, the heap had just been
//      collected, and all of it is live. Otherwise it is garbage. The user may decide this instead.
//
// Invariant: no root that step 2 adds is reachable from another, so the graph keeps its depth.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gclab/bench/hprof/links.hpp>

namespace gclab::bench::hprof {

/// What becomes of the objects of step 2.
enum class Unreachable : std::uint8_t { kKeep, kDrop };
constexpr std::string_view name_of(Unreachable fate) { return fate == Unreachable::kKeep ? "keep" : "drop"; }

/// Marks on the graph that a LinkSink was given.
class Marker {
 public:
  virtual ~Marker() = default;

  /// Marks the object and all that it reaches.
  virtual void mark_from(ObjectNumber object) = 0;
  virtual bool is_marked(ObjectNumber object) const = 0;
  virtual std::unique_ptr<Marker> copy() const = 0;
};

struct Liveness {
  std::uint64_t recorded_roots = 0;
  std::uint64_t inferred_roots = 0;
  std::uint64_t unreachable_objects = 0;  ///< Those of step 2.
  Unreachable fate = Unreachable::kKeep;
  bool is_guess = false;  ///< There are such objects, and the user did not decide.
  bool lacks_stacks = false;

  /// For a guess: what was assumed, and the option that says otherwise.
  std::string note_on_guess(std::string_view path) const;
};

/// Adds to `links.is_root`. `marker` starts empty, and ends with all that is live.
Liveness infer_roots(const ObjectIndex& index, Links& links, Marker& marker, std::optional<Unreachable> fate);

}  // namespace gclab::bench::hprof
