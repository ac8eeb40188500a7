// What the kernel says about a range of memory. It shares no code with what it checks.
#pragma once

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/base/units.hpp>

namespace gclab::test {

inline const Bytes kPage{static_cast<std::size_t>(sysconf(_SC_PAGESIZE))};

inline Bytes resident(Span range) {
  std::vector<unsigned char> pages(range.size() / kPage);
  EXPECT_EQ(mincore(range.start.as<void>(), range.size().count, pages.data()), 0);
  return kPage * std::ranges::count_if(pages, [](unsigned char state) { return (state & 1) != 0; });
}

/// The line of /proc/self/smaps that starts with `field`, for the mapping that holds the address.
inline std::string mapping_field(Address at, const std::string& field) {
  std::ifstream maps{"/proc/self/smaps"};
  bool inside = false;
  for (std::string line; std::getline(maps, line);) {
    if (Span range; std::sscanf(line.c_str(), "%lx-%lx", &range.start.bits, &range.end.bits) == 2)
      inside = range.contains(at);
    if (inside && line.starts_with(field)) return line;
  }
  return {};
}

/// A figure of /proc/self/status, such as "VmData:".
inline Bytes process_figure(const std::string& field) {
  std::ifstream status{"/proc/self/status"};
  std::size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kibibytes;
  }
  return 1_KiB * kibibytes;
}

/// How much of the range lies on each node. Pages that were never touched are left out.
inline std::map<unsigned, Bytes> bytes_by_node(Span range) {
  std::vector<void*> pages;
  for (Address at = align_down(range.start, kPage); at < range.end; at += kPage)
    pages.push_back(at.as<void>());
  std::vector<int> nodes(pages.size(), -1);
  EXPECT_EQ(syscall(SYS_move_pages, 0, pages.size(), pages.data(), nullptr, nodes.data(), 0), 0);
  std::map<unsigned, Bytes> bytes;
  for (const int node : nodes) {
    if (node >= 0) bytes[static_cast<unsigned>(node)] += kPage;
  }
  return bytes;
}

}  // namespace gclab::test
