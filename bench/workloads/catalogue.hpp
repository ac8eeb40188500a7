// The built-in workloads, by name.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/workloads/workload.hpp>

namespace gclab::bench {

struct WorkloadEntry {
  std::string_view name;
  std::string_view description;
  Bytes heap_size;  ///< Both are what suits scale 1.
  Bytes young_size;
  std::unique_ptr<Workload> (*make_share)(Heap& heap, const WorkloadSettings& settings, int index);

  std::vector<std::string> recommended_flags() const;
};

template <class Subclass>
std::unique_ptr<Workload> make_share(Heap& heap, const WorkloadSettings& settings, int index) {
  return std::make_unique<Subclass>(heap, settings, index);
}

WorkloadEntry trees_workload();
WorkloadEntry lru_workload();
WorkloadEntry splay_workload();
WorkloadEntry graph_workload();
WorkloadEntry list_workload();
WorkloadEntry arrays_workload();
WorkloadEntry fragment_workload();
WorkloadEntry requests_workload();

std::span<const WorkloadEntry> builtin_workloads();
/// Throws ConfigError, with a suggestion if the name is nearly right.
const WorkloadEntry& find_workload(std::string_view name);

}  // namespace gclab::bench
