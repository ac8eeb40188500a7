#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <thread>

#include <gnu/libc-version.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/bench/study/machine.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab::bench::study {
namespace {

Json kernel_setting(const fs::path& path) { return null_if_empty(last_line(path)); }

Json kernel_switch(const fs::path& path, std::string_view on) {
  const std::string text = last_line(path);
  return text.empty() ? Json() : Json(text == on);
}

Json cpus_json() {
  const Topology topology = Topology::load();
  Json cpus = Json::array();
  int core = -1;
  for (const Topology::Cpu& cpu : topology.cpus()) {
    if (cpu.thread == 0) ++core;
    cpus.push_back({{"number", cpu.number}, {"core", core}, {"node", cpu.home_node}});
  }
  return cpus;
}

/// Results get published, so only these.
Json environment_json() {
  std::map<std::string, std::string> named;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("HWLOC_") || text.starts_with("LD_PRELOAD="))
      named[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return named;
}

/// Only x86 says so.
Json is_virtualised() {
  const std::string cpuinfo = read_text("/proc/cpuinfo");
  if (cpuinfo.find("\nflags") == std::string::npos) return nullptr;
  return cpuinfo.find(" hypervisor") != std::string::npos;
}

struct Load {
  double average = 0;  ///< Over a minute.
  int runnable = 0;    ///< Threads, at this instant, with the one that asks.
};

std::optional<Load> read_load() {
  Load load;
  double longer_average = 0;
  std::ifstream file{"/proc/loadavg"};
  if (file >> load.average >> longer_average >> longer_average >> load.runnable) return load;
  return std::nullopt;
}

}  // namespace

Json machine_json() {
  const fs::path cpu = "/sys/devices/system/cpu";
  const Json boost = kernel_switch(cpu / "cpufreq/boost", "1");
  const detail::CgroupLimits limits = detail::cgroup_limits();
  const Bytes memory = Bytes{static_cast<std::size_t>(sysconf(_SC_PAGESIZE))} * sysconf(_SC_PHYS_PAGES);
  return {{"cpu_model", cpu_model()},
          {"memory", memory.count},
          {"kernel", kernel()},
          {"libc", std::string{"glibc "} + gnu_get_libc_version()},
          {"virtualised", is_virtualised()},
          {"cpus", cpus_json()},
          {"usable_cpus", usable_cpu_count()},
          {"cgroup_cpus", limits.cpus ? Json(*limits.cpus) : Json()},
          {"cgroup_memory", limits.memory && *limits.memory < memory ? Json(limits.memory->count) : Json()},
          {"smt", kernel_switch(cpu / "smt/active", "1")},
          {"turbo", boost.is_null() ? kernel_switch(cpu / "intel_pstate/no_turbo", "0") : boost},
          {"governor", kernel_setting(cpu / "cpu0/cpufreq/scaling_governor")},
          {"transparent_huge_pages", kernel_setting("/sys/kernel/mm/transparent_hugepage/enabled")},
          {"numa_balancing", kernel_setting("/proc/sys/kernel/numa_balancing")},
          {"environment", environment_json()}};
}

std::string id_of_machine(Json machine) {
  // Like machines differ by what their firmware keeps.
  for (const char* key : {"memory", "cgroup_memory"}) {
    if (machine[key].is_number()) machine[key] = std::round(machine[key].get<double>() / (1 << 30));
  }
  return hash_of_text(json_text(machine)).substr(0, 12);
}

LoadMeter::LoadMeter() {
  constexpr int kSamples = 10;
  double sum = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    if (const auto load = read_load()) sum += load->average - std::max(0, load->runnable - 1);
    std::this_thread::sleep_for(std::chrono::milliseconds{3});
  }
  leftover_ = std::max(0.0, sum / kSamples);
}

Json LoadMeter::reading() const {
  const std::optional<Load> load = read_load();
  const std::chrono::duration<double, std::ratio<60>> minutes = std::chrono::steady_clock::now() - start_;
  return {{"load_average", load ? Json(load->average) : Json()},
          {"leftover_load",
           load ? Json(std::min(load->average, leftover_ * std::exp(-minutes.count()))) : Json()}};
}

}  // namespace gclab::bench::study
