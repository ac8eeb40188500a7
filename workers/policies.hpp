// The three choices that papers on parallel collection vary. Each is found by name in the Registry. None
// can affect what a collection does, only how long it takes.
#pragma once

#include <optional>
#include <vector>

#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/plugin/part.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {

/// What a thief sees of the workers in its phase, itself included. The answers may be stale.
class Victims {
 public:
  /// At least two.
  virtual unsigned count() const = 0;
  /// Tasks in that worker's deque.
  virtual std::size_t offered(unsigned worker) const = 0;
  /// Where it last ran. Null if it never has.
  virtual std::optional<unsigned> node(unsigned worker) const = 0;

 protected:
  ~Victims() = default;
};

struct StealSetup {
  const FlagSet& flags;
  unsigned thief;
};

/// Whose deque a worker tries when its own is empty. Each worker has its own.
class StealPolicy : public Part<StealPolicy, const StealSetup> {
 public:
  static constexpr const char* kKind = "GCStealPolicy";

  /// A search makes up to two attempts for each other worker, numbered from 0. Naming the thief ends it.
  virtual unsigned choose(const Victims& victims, unsigned attempt) = 0;
  virtual void note_outcome(unsigned /*victim*/, bool /*stolen*/) {}
};

struct TerminationSetup {
  const FlagSet& flags;
  bool may_spin;  ///< Each worker has a CPU to itself.
};

/// How a worker waits, after a search that failed, for more work or the end of the trace. All workers share
/// one, and call it at once.
class TerminationPolicy : public Part<TerminationPolicy, const TerminationSetup> {
 public:
  static constexpr const char* kKind = "GCTerminationPolicy";

  /// Asked each time the worker has looked in vain; `round` counts from when it last slept. Spinning turns to
  /// yielding after a few rounds. If false, the worker sleeps until work is shared or the trace ends.
  virtual bool keeps_spinning(unsigned worker, unsigned round) = 0;
  /// It has seen work, or the end.
  virtual void stop_waiting(unsigned /*worker*/) {}
  /// If so, one worker is awake and will see shared work, so the sleepers are left alone.
  virtual bool has_lookout() const { return false; }
};

struct PinSetup {
  const FlagSet& flags;
};

/// Where workers go.
class PinPolicy : public Part<PinPolicy, const PinSetup> {
 public:
  static constexpr const char* kKind = "GCPinPolicy";

  /// One fixed order of CPUs, whose first n are the places of n workers. So worker k stays put as a study
  /// raises the count. An empty order pins nobody.
  virtual std::vector<unsigned> order(const Topology& topology) const = 0;
};

}  // namespace gclab
