// Where a run would put its workers and eden on a machine. It reserves and binds nothing.
#pragma once

#include <map>

#include <gclab/core/plugin/registry.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab::bench {

struct MachinePlan {
  unsigned usable_cpus;
  HeapSizes sizes;
  std::string pin_policy;
  std::vector<Topology::Cpu> worker_cpus;  ///< By worker; empty if they are not pinned.
  std::map<unsigned, Bytes> eden_chunks;   ///< By node; empty without UseNUMA or a sized eden.
  bool uses_numa = false;
  std::vector<std::string> warnings;
};

/// For parsed flags. Throws ConfigError.
MachinePlan plan_for(const Topology& topology, FlagSet& flags, const Registry& registry);

}  // namespace gclab::bench
