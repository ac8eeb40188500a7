// The cases of the conformance kit, as data: a heap, some mutators, and the script that each of them runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gclab/core/flags/flag.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab::bench::conformance {

class Mirror;
void mutate_graph(Mirror& mirror);

/// How some roots keep their objects where they are.
enum class Fixing : std::uint8_t { kNone, kByPins, kConservatively };

struct Case {
  std::string name;
  std::string description;
  void (*script)(Mirror&) = mutate_graph;
  Bytes heap = 16_MiB;
  std::string flags;       ///< Besides those that the other members stand for.
  std::string jdk7_flags;  ///< After those, in that dialect.
  unsigned workers = 2;
  unsigned mutators = 1;
  bool wide = false;    ///< 64-bit references.
  bool verify = false;  ///< The heap verifier runs too. Without it, the model is the first to see a fault.
  bool delays_workers = false;
  bool simulates = false;   ///< The seed chooses the order of the workers' steps, which so can be replayed.
  bool references = false;  ///< Random mutation makes reference objects and finalizable ones.
  bool critical_sections = false;
  unsigned immediate_bits = 0;    ///< If any, slots and roots hold immediates too. It needs `wide`.
  Fixing fixing = Fixing::kNone;  ///< Only collectors that claim it get the case.
  bool permanent = false;         ///< Some objects are permanent, and the dialect is jdk7.
  bool overfills = false;         ///< Its live data grows until the heap runs out.
  /// Mutators go straight on after a pause, and so race what the collector does beside them. Its `references`
  /// are then weak and unqueued: the others can only be judged if the model is as the pause found it.
  bool hurries = false;
  bool needs_cycles = false;  ///< It proves nothing about a concurrent collector that runs none.
  /// Why a collector that never reclaims cannot run it. Empty if it can.
  std::string needs_reclamation;
  std::optional<Moves> only_for;  ///< Other collectors run it only if it is asked for by name.
};

std::vector<Case> cases_for(const CollectorTraits& collector);

/// Throws ConfigError.
Case find_case(const std::string& name);

/// The case's own flags. A collector that never reclaims gets a larger heap.
std::vector<std::string> flags_of(const Case& test, bool reclaims, Dialect dialect);

/// What a pause may waste of each mutator's TLAB, under the flags for a collector that never reclaims.
inline constexpr Bytes kFixedTlabSize = 16_KiB;

}  // namespace gclab::bench::conformance
