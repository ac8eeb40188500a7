// How the heap's memory is obtained from the system.
#pragma once

#include <gclab/core/flags/flag.hpp>
#include <gclab/core/os/page_kind.hpp>

namespace gclab {

struct MemoryFlags : FlagGroup {
  MemoryFlags() : FlagGroup{"Memory"} {}

  /// As in HotSpot, transparent pages win over hugetlb, and -XX:-UseLargePages forbids both.
  PageKind pages_wanted() const {
    if (use_large_pages.request() == false) return PageKind::kBase;
    if (*use_transparent_huge_pages) return PageKind::kTransparentHuge;
    return *use_large_pages ? PageKind::kHugetlb : PageKind::kBase;
  }

  Flag<bool> always_pre_touch{this, "AlwaysPreTouch", false,
                              "Touch every page when it is committed, on ParallelGCThreads threads"};
  Flag<bool> use_large_pages{
      this, "UseLargePages", false,
      "Take the heap from the hugetlb pool; if that is short, warn and use base pages"};
  Flag<Bytes> large_page_size{this, "LargePageSizeInBytes", 0_B,
                              "Which pool UseLargePages takes from; 0 is the kernel's default"};
  Flag<bool> use_transparent_huge_pages{this, "UseTransparentHugePages", false,
                                        "Ask the kernel to back the heap with 2 MiB pages"};
  Flag<Bytes> heap_base_min_address{this, "HeapBaseMinAddress", 2_GiB,
                                    "The lowest address to try for compressed references that need no base"};
};

}  // namespace gclab
