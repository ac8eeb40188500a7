// A heap's archive, from the flags to the mapped spaces. It is checked before the heap is reserved, since it
// decides where that lies.
//
// Invariant: it is mapped whole or not at all. A failure means a warning, or ConfigError under -Xshare:on.
#pragma once

#include <cstdio>
#include <memory>

#include <gclab/core/archive/archive_reader.hpp>
#include <gclab/core/archive/shared_spaces.hpp>
#include <gclab/core/base/warnings.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/flags/sharing_flags.hpp>
#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/memory/memory_report.hpp>
#include <gclab/core/memory/sizes.hpp>

namespace gclab {
struct HeapOptions;
}  // namespace gclab

namespace gclab::detail {

class SharedArchive {
 public:
  SharedArchive(const SharingFlags& flags, const HeapSizes& sizes, bool collector_can_share,
                const HeapOptions& options, Warnings& warnings);

  /// What it needs of the reservation.
  LowerSpaces lower_spaces(Bytes apart) const;
  void map(HeapMemory& memory);

  bool is_mapped() const { return contents_.has_value(); }
  Ref find(std::string_view name) const;
  void describe(HeapUsage& usage) const;
  /// Any thread.
  std::optional<MemoryReport::Archive> obtained() const;
  void write(const ReferenceFormat& format, const ObjectAccess& objects, const std::vector<SharedRoot>& roots,
             FunctionRef<bool(Ref)> is_immutable);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void read(const HeapSizes& sizes);
  void check_identity(const std::string& stored) const;
  void give_up(std::string_view why);
  Span writable() const;

  const SharingFlags& flags_;
  std::string identity_;
  bool is_derived_;  ///< The embedder gave no identity.
  Warnings& warnings_;
  std::unique_ptr<std::FILE, Close> file_;   ///< Until it is mapped.
  std::optional<ArchiveContents> contents_;  ///< Null if the heap runs unshared.
  Address start_;

  mutable std::mutex mutex_;
  std::optional<MemoryReport::Archive> obtained_;
};

/// For an embedder that gives its archives no identity.
/// It covers the executable, and the library that holds `caller` if one does: a runtime may be a library that
/// some launcher loads. gclab's own build is no part of it. Throws ConfigError if a file cannot be read.
std::string program_identity(const void* caller);

}  // namespace gclab::detail
