#include <fstream>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <oneapi/tbb/version.h>

#include <gclab/bench/run/libraries.hpp>
#include <gclab/numa/detail/hwloc_loader.hpp>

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

}  // namespace

Json libraries_json() {
  return {{"hwloc", null_if_empty(detail::hwloc_version())},
          {"oneTBB", TBB_runtime_version()},
          {"fmt", fmt_version()}};
}

}  // namespace gclab::bench
