// Turns a heap's events into counters, under JDK 8's names and in its units. For one thread at a time.
//
// Invariant: every counter exists from the start, and what the heap lacks is there with a size of zero. The
// jstat of JDK 7 and 8 warns of a missing counter, while all versions print no percentage of nothing.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include <gclab/collectors/hotspot/counters/perf_data.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/memory/sizes.hpp>

namespace gclab::detail {

class HeapCounters {
 public:
  HeapCounters(const HeapSizes& sizes, const HeapUsage& initial, std::chrono::system_clock::time_point born);

  void set_clock(double uptime_seconds);
  void record(const HeapUsage& usage);
  void record(const PauseEvent& pause);
  void record(const SizingReport& sizing);

  std::span<const std::byte> bytes() const { return data_.bytes(); }

 private:
  using Number = PerfData::Number;

  struct OfSpace {
    Number max_capacity, capacity, used;
  };
  struct OfGeneration {
    Number max_capacity, capacity;
  };
  struct OfCollector {
    Number invocations, time, last_entry, last_exit;
  };
  struct OfPolicy {
    Number tenuring_threshold, desired_survivor_size, eden_size, young_capacity, old_capacity;
    Number young_cost, full_cost, mutator_cost, survived, promoted;
  };
  /// What the counters say of one space, or of a generation.
  struct Extent {
    Bytes reserved;
    Bytes capacity;
    Bytes used;
  };
  struct Layout;

  Number add_size(const std::string& name, Bytes value = 0_B);
  OfGeneration add_generation(const std::string& prefix, Bytes minimum);
  OfGeneration add_generation(unsigned index, const char* name, unsigned spaces, Bytes minimum);
  OfSpace add_space(unsigned generation, unsigned index, const char* name, Bytes initial, Bytes maximum);
  OfCollector add_collector(unsigned index, const std::string& name);
  void add_spaces(const HeapSizes& sizes, const Layout& initial);
  void add_policy(const HeapSizes& sizes, const Layout& initial);

  void set(const OfGeneration& generation, const Extent& extent);
  void set(const OfSpace& space, const Extent& extent);
  void count(const CollectionEvent& collection);
  void record_tenuring(const CollectionEvent& collection);

  PerfData data_;
  Number clock_{};
  PerfData::Text last_cause_{};
  OfGeneration young_{}, old_{}, permanent_{}, metaspace_{};
  OfSpace eden_{}, old_space_{}, permanent_space_{};
  std::array<OfSpace, 2> survivors_{};
  Number metaspace_used_{};
  OfCollector young_collector_{}, old_collector_{};
  std::optional<OfCollector> cycle_collector_;
  OfPolicy policy_{};
  std::vector<Number> bytes_by_age_;
};

}  // namespace gclab::detail
