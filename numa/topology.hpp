// A machine as a value: this one, limited to the CPUs and nodes that the process may use, or a described one.
// Numbers are the system's, and may have gaps.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>

struct hwloc_topology;

namespace gclab {

class GCLAB_API Topology {
 public:
  struct Cpu {
    unsigned number;
    unsigned thread;      ///< 0 for the first usable hardware thread of its core, and so on.
    unsigned efficiency;  ///< Higher on the faster cores of a hybrid processor.
    /// Where its threads allocate: its own node or, if that has no memory, the nearest that has.
    unsigned home_node;
    bool has_local_memory;
    /// The packages, groups, caches and core that hold it, outermost first. Equal numbers at one depth
    /// are the same part.
    std::vector<unsigned> path;
  };

  struct Node {
    unsigned number;
    Bytes memory;
  };

  // These take some milliseconds, and throw ConfigError.

  /// This machine, unless HWLOC_SYNTHETIC or HWLOC_XMLFILE describes another.
  static Topology load();
  /// From hwloc's notation, such as "pack:2 [numa] core:8 pu:2".
  static Topology synthetic(const std::string& description);
  /// From what `lstopo FILE.xml` wrote.
  static Topology from_xml(const std::string& path);

  bool is_this_machine() const;
  /// In the order of the machine's tree, so neighbours share the most. Never empty.
  const std::vector<Cpu>& cpus() const { return cpus_; }
  /// Those with memory, ascending. Never empty.
  const std::vector<Node>& nodes() const { return nodes_; }
  /// Those that are home to a CPU, ascending. The heap is placed on these.
  std::vector<unsigned> home_nodes() const;

  /// Pins the calling thread. True only if the kernel then reports exactly that CPU; so false on a described
  /// machine, where hwloc would claim success and do nothing.
  bool pin(unsigned cpu) const;

 private:
  explicit Topology(std::shared_ptr<hwloc_topology> loaded);

  std::shared_ptr<hwloc_topology> hwloc_;
  std::vector<Cpu> cpus_;
  std::vector<Node> nodes_;
};

namespace detail {
/// Of the library that this process loaded; empty if it does not say.
GCLAB_API std::string hwloc_version();
}  // namespace detail

}  // namespace gclab
