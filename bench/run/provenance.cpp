#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <oneapi/tbb/version.h>
#include <sys/utsname.h>

#include <gclab/bench/run/build_info.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab::bench {
namespace {

/// It has no call that tells, but its file is named after it. Without such a file it is compiled in.
std::string fmt_version() {
  constexpr std::string_view kFile = "/libfmt.so.";
  std::ifstream maps{"/proc/self/maps"};
  for (std::string word; maps >> word;) {
    if (const std::size_t at = word.rfind(kFile); at != std::string::npos)
      return word.substr(at + kFile.size());
  }
  return fmt::format("{}.{}.{}", FMT_VERSION / 10000, FMT_VERSION / 100 % 100, FMT_VERSION % 100);
}

Json libraries_json() {
  return {{"hwloc", null_if_empty(detail::hwloc_version())},
          {"oneTBB", TBB_runtime_version()},
          {"fmt", fmt_version()}};
}

Json flags_from(FlagOrigin origin, const FlagSet& flags) {
  Json values = Json::object();
  for (const FlagGroup* group : flags.groups()) {
    for (const FlagBase* flag : group->flags()) {
      if (flag->origin() == origin) values[flag->name()] = flag->value_text();
    }
  }
  return values;
}

Json plugins_json(const std::vector<PluginBuild>& plugins) {
  Json all = Json::array();
  for (const auto& [file, build] : plugins) {
    all.push_back({{"file", file},
                   {"optimised", build.optimised},
                   {"assertions", build.assertions},
                   {"sanitizers", build.sanitizers}});
  }
  return all;
}

}  // namespace

Json cpu_model() {
  std::ifstream cpuinfo{"/proc/cpuinfo"};
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return nullptr;
}

Json kernel() {
  utsname system{};
  if (uname(&system) != 0) return nullptr;
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

Json build_json() {
  return {{"version", kBuildInfo.version},
          {"commit", null_if_empty(kBuildInfo.commit)},
          {"compiler", kBuildInfo.compiler},
          {"compiler_flags", kBuildInfo.compiler_flags},
          {"build_type", null_if_empty(kBuildInfo.build_type)},
          {"sanitizers", null_if_empty(kBuildInfo.sanitizers)},
          {"optimised", kBuildInfo.traits.optimised},
          {"assertions", kBuildInfo.traits.assertions},
          {"libraries", libraries_json()}};
}

Json provenance_json(const FlagSet& flags, const Measurement& measurement, const Launch& launch) {
  Json provenance = build_json();
  provenance.update({{"plugins", plugins_json(launch.plugins)},
                     {"command", launch.command_line},
                     {"dialect", name_of(flags.dialect())},
                     {"given_flags", flags_from(FlagOrigin::kGiven, flags)},
                     {"derived_flags", flags_from(FlagOrigin::kDerived, flags)},
                     {"cpu_model", cpu_model()},
                     {"kernel", kernel()},
                     {"affinity", allowed_cpus()},
                     {"usable_cpus", usable_cpu_count()},
                     {"peak_rss", measurement.peak_rss.count},
                     {"page_faults", measurement.page_faults},
                     {"involuntary_context_switches", measurement.involuntary_switches}});
  return provenance;
}

}  // namespace gclab::bench
