// What the machine really gave a heap, whatever the flags asked for. It is read back from the kernel.
#pragma once

#include <optional>
#include <vector>

#include <gclab/core/object/codec.hpp>

namespace gclab {

struct MemoryReport {
  /// One NUMA node's part of eden.
  struct EdenChunk {
    unsigned node;
    bool bound;  ///< False if the kernel refused, or the machine is only a described one.
    Span range;
    Bytes allocated;  ///< By that node's threads, since the heap was made.
  };

  struct Archive {
    bool mapped;  ///< If not, this heap has written it.
    std::uint64_t objects;
    Bytes read_only;
    Bytes read_write;
  };

  /// Memory outside the heap. The first two are the whole process's.
  struct Native {
    Bytes resident;     ///< Anonymous pages: side tables, stacks, and what malloc has.
    Bytes allocated;    ///< From malloc, and not yet freed.
    Bytes side_tables;  ///< Committed, though a page that was never written is not resident.
  };

  Bytes page_size;  ///< Of the pages that hold most of the heap's resident memory.
  Bytes in_large_pages;
  ReferenceMode reference_mode;
  std::vector<unsigned> pinned_cpus;   ///< By worker; empty unless all are pinned.
  std::vector<EdenChunk> eden_chunks;  ///< Empty without UseNUMA.
  std::optional<Archive> archive;      ///< Null if the heap runs unshared.
  Native native;
};

}  // namespace gclab
