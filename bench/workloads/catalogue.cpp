#include <array>

#include <fmt/core.h>

#include <gclab/bench/workloads/catalogue.hpp>
#include <gclab/core/detail/nearest_word.hpp>

namespace gclab::bench {

std::vector<std::string> WorkloadEntry::recommended_flags() const {
  return {fmt::format("-Xms{}m", heap_size / 1_MiB), fmt::format("-Xmx{}m", heap_size / 1_MiB),
          fmt::format("-Xmn{}m", young_size / 1_MiB), "-XX:SurvivorRatio=6", "-XX:MaxTenuringThreshold=6"};
}

std::span<const WorkloadEntry> builtin_workloads() {
  static const std::array entries{trees_workload(),    lru_workload(),     splay_workload(),
                                  graph_workload(),    list_workload(),    arrays_workload(),
                                  fragment_workload(), requests_workload()};
  return entries;
}

const WorkloadEntry& find_workload(std::string_view name) {
  std::vector<std::string> names;
  for (const WorkloadEntry& entry : builtin_workloads()) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  const std::optional<std::string> nearest = detail::nearest_word(name, names);
  throw ConfigError{fmt::format(R"(unknown workload "{}"; {}"gclab workloads" lists them)", name,
                                nearest ? fmt::format(R"(did you mean "{}"? )", *nearest) : "")};
}

}  // namespace gclab::bench
