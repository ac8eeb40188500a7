// Gets hwloc's tree of a machine for a Topology. Each error names the source and the cause.
#include <cctype>
#include <csignal>
#include <cstdlib>

#include <fmt/format.h>
#include <hwloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/base/units.hpp>
#include <gclab/core/os/files.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {
namespace {

constexpr Bytes kLargestXml = 32_MiB;
constexpr rlim_t kMostSecondsToLoad = 10;

/// `choose_source` returns 0 for success, as hwloc's functions do.
std::shared_ptr<hwloc_topology> load_tree(FunctionRef<int(hwloc_topology_t)> choose_source,
                                          const std::string& failure) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw ConfigError{"hwloc cannot start"};
  std::shared_ptr<hwloc_topology> owned{topology, hwloc_topology_destroy};
  // Left to itself, hwloc moves the calling thread from CPU to CPU while it looks around.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (choose_source(topology) != 0 || hwloc_topology_load(topology) != 0) throw ConfigError{failure};
  return owned;
}

/// A damaged description can make hwloc crash, leak or run on and on. So a child process goes first.
std::shared_ptr<hwloc_topology> load_described(FunctionRef<int(hwloc_topology_t)> choose_source,
                                               const std::string& failure) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, [](int) { _exit(EXIT_FAILURE); });
    const rlimit patience{kMostSecondsToLoad, kMostSecondsToLoad};
    setrlimit(RLIMIT_CPU, &patience);
    try {
      load_tree(choose_source, failure);
    } catch (const ConfigError&) {
      _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0) throw ConfigError{failure};
  return load_tree(choose_source, failure);
}

/// hwloc has no limit of its own, and builds whatever it is asked to. The CPUs are the product of the numbers
/// outside brackets, other than those in a name such as "l3".
void check_size(const std::string& description) {
  double cpus = 1;
  int depth = 0;
  char before = ' ';
  for (const char* at = description.c_str(); *at != 0 && depth >= 0; before = *at++) {
    const auto letter = static_cast<unsigned char>(*at);
    depth +=
        static_cast<int>(letter == '(' || letter == '[') - static_cast<int>(letter == ')' || letter == ']');
    if (depth == 0 && std::isdigit(letter) != 0 && std::isalnum(static_cast<unsigned char>(before)) == 0)
      cpus *= static_cast<double>(std::strtoull(at, nullptr, 0));
  }
  if (depth != 0)
    throw ConfigError{fmt::format(R"(the topology "{}" has an unmatched bracket)", description)};
  if (cpus > kMaxCpus)
    throw ConfigError{
        fmt::format(R"(the topology "{}" is past the limit of {} CPUs)", description, kMaxCpus)};
}

std::string read_xml(const std::string& path) {
  std::string text = detail::read_file(path, kLargestXml);
  if (text.size() > kLargestXml.count)
    throw ConfigError{
        fmt::format("{} is past the limit of {} MiB for a topology", path, kLargestXml / 1_MiB)};
  // Without its optional libxml2 plug-in, hwloc reads only what it would write itself.
  std::erase(text, '\r');
  text.erase(0, text.find_first_not_of("\xef\xbb\xbf \t\n"));
  return text;
}

}  // namespace

Topology Topology::load() {
  // hwloc reads these itself, but takes the real machine in silence if they are wrong.
  if (const char* description = std::getenv("HWLOC_SYNTHETIC"); description != nullptr && *description != 0)
    return synthetic(description);
  if (const char* path = std::getenv("HWLOC_XMLFILE"); path != nullptr && *path != 0) return from_xml(path);
  return Topology{load_tree([](hwloc_topology_t) { return 0; }, "hwloc cannot read this machine's topology")};
}

Topology Topology::synthetic(const std::string& description) {
  check_size(description);
  return Topology{load_described(
      [&](hwloc_topology_t topology) { return hwloc_topology_set_synthetic(topology, description.c_str()); },
      fmt::format(R"("{}" is no topology in hwloc's notation, such as "pack:2 [numa] core:8 pu:2"; )"
                  "HWLOC_SYNTHETIC_VERBOSE=1 shows where it fails",
                  description))};
}

Topology Topology::from_xml(const std::string& path) {
  const std::string text = read_xml(path);
  return Topology{load_described(
      [&](hwloc_topology_t topology) {
        return hwloc_topology_set_xmlbuffer(topology, text.c_str(), static_cast<int>(text.size() + 1));
      },
      fmt::format(
          R"({} is no topology in UTF-8 as "lstopo FILE.xml" writes it; HWLOC_XML_VERBOSE=1 shows where it fails)",
          path))};
}

// No call gives more than the interface's version, but every topology that it makes is signed.
std::string detail::hwloc_version() {
  const auto smallest =
      load_tree([](hwloc_topology_t topology) { return hwloc_topology_set_synthetic(topology, "pu:1"); },
                "hwloc cannot start");
  const char* const version = hwloc_obj_get_info_by_name(hwloc_get_root_obj(smallest.get()), "hwlocVersion");
  return version != nullptr ? version : "";
}

}  // namespace gclab
