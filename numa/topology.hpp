// The machine as hwloc sees it, limited to the CPUs that this process may use.
#pragma once

#include <memory>
#include <vector>

#include <pthread.h>

struct hwloc_topology;

namespace gclab {

class Topology {
 public:
  /// Takes some milliseconds. HWLOC_SYNTHETIC or HWLOC_XMLFILE describe another machine instead.
  Topology();

  /// The CPUs in one fixed order, whose first n are where n workers go: every core once, before any of
  /// its other hardware threads.
  std::vector<unsigned> placement_order() const;

  /// True only if the kernel then reports exactly that CPU. On a described machine, where hwloc would
  /// claim success and do nothing, it is false.
  bool pin(pthread_t thread, unsigned cpu) const;

 private:
  std::shared_ptr<hwloc_topology> hwloc_;
};

}  // namespace gclab
