// Lays out a copy of an object graph as the bytes of an archive.
#pragma once

#include <gclab/core/detail/sharing/archive_format.hpp>
#include <gclab/core/flags/sharing_flags.hpp>
#include <gclab/core/shared_spaces.hpp>

namespace gclab::detail {

struct ArchiveRequest {
  const SharingFlags& flags;
  const ReferenceFormat& format;  ///< Of the heap.
  std::string_view identity;
  const std::vector<SharedRoot>& roots;
  FunctionRef<bool(Ref)> is_immutable;
};

/// The same graph always gives the same bytes. Throws ConfigError.
std::string compose_archive(const ArchiveRequest& request);

}  // namespace gclab::detail
