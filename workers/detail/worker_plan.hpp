// What WorkerFlags come to. It starts no thread, so `gclab topology` can show it for any machine.
#pragma once

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/warnings.hpp>
#include <gclab/core/plugin/registry.hpp>
#include <gclab/workers/executor.hpp>
#include <gclab/workers/policies.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::detail {

struct GCLAB_API WorkerPlan {
  /// Derives GCPinPolicy unless it is given. Throws ConfigError for a name that the registry lacks.
  WorkerPlan(FlagSet& flags, const Registry& registry, bool pin_by_default);

  /// By worker; empty if they are not to be pinned. Those beyond the policy's CPUs start again from the
  /// first, with a warning. Throws ConfigError for a CPU that the topology lacks.
  std::vector<unsigned> cpus(unsigned workers, FunctionRef<const Topology&()> topology,
                             Warnings& warnings) const;

  Executor::Factory executor;
  StealPolicy::Factory stealing;
  TerminationPolicy::Factory termination;
  std::unique_ptr<PinPolicy> pinning;  ///< Null for "none", which so needs no topology.
};

}  // namespace gclab::detail
