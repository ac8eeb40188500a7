#include <algorithm>
#include <cinttypes>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include <sys/prctl.h>
#include <unistd.h>

#include <gclab/core/os/page_sizes.hpp>

namespace gclab::detail {
namespace {

/// The figure of a line such as "Rss:   4 kB", or zero if the line is another's.
Bytes field(const std::string& line, std::string_view name) {
  return line.starts_with(name) ? 1_KiB * std::stoull(line.substr(name.size())) : 0_B;
}

constexpr const char* kTransparent = "/sys/kernel/mm/transparent_hugepage";

/// The only size before Linux 6.8, and the only one that smaps counts.
Bytes pmd_page_size() {
  Bytes size;
  std::ifstream{std::filesystem::path{kTransparent} / "hpage_pmd_size"} >> size.count;
  return size;
}

/// The bracketed word of a line such as "always [madvise] never"; empty without the file.
std::string switch_in(const std::filesystem::path& folder) {
  std::ifstream modes{folder / "enabled"};
  std::string chosen;
  std::getline(modes.ignore(64, '['), chosen, ']');
  return chosen;
}

}  // namespace

Bytes base_page_size() { return {static_cast<std::size_t>(sysconf(_SC_PAGESIZE))}; }

Bytes transparent_huge_page_size() {
  if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) return 0_B;
  std::map<Bytes, std::string, std::greater<>> switches{{pmd_page_size(), "inherit"}};
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator{kTransparent, none}) {
    if (const Bytes size = field(entry.path().filename(), "hugepages-"); size != 0_B)
      switches[size] = switch_in(entry);
  }
  for (const auto& [size, own] : switches) {
    const std::string mode = own == "inherit" ? switch_in(kTransparent) : own;
    if (mode == "always" || mode == "madvise") return size;
  }
  return 0_B;
}

std::vector<Bytes> pool_page_sizes() {
  Bytes usual;
  std::ifstream memory{"/proc/meminfo"};
  for (std::string line; std::getline(memory, line);) usual += field(line, "Hugepagesize:");

  std::vector<Bytes> sizes;
  std::error_code no_pools;
  for (const auto& pool : std::filesystem::directory_iterator{"/sys/kernel/mm/hugepages", no_pools})
    sizes.push_back(field(pool.path().filename(), "hugepages-"));
  std::ranges::sort(sizes, {}, [&](Bytes size) { return std::pair{size != usual, size}; });
  return sizes;
}

Backing backing_of(Span range) {
  Bytes largest_page;
  Bytes resident;  // Leaves out hugetlb pages.
  Bytes transparent;
  Bytes pooled;
  Bytes elsewhere;
  bool inside = false;
  std::ifstream maps{"/proc/self/smaps"};
  for (std::string line; std::getline(maps, line);) {
    if (Span mapping;
        std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR, &mapping.start.bits, &mapping.end.bits) == 2) {
      inside = mapping.start < range.end && range.start < mapping.end;
    } else if (inside) {
      largest_page = std::max(largest_page, field(line, "KernelPageSize:"));
      resident += field(line, "Rss:");
      transparent += field(line, "AnonHugePages:");
      pooled += field(line, "Private_Hugetlb:");
    } else {
      elsewhere += field(line, "Anonymous:");
    }
  }
  Backing backing{base_page_size(), transparent + pooled, elsewhere};
  if (transparent > resident - transparent) backing.page_size = pmd_page_size();
  if (pooled > resident) backing.page_size = largest_page;
  return backing;
}

}  // namespace gclab::detail
