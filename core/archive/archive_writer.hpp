// Lays out a copy of an object graph as the bytes of an archive.
#pragma once

#include <gclab/core/archive/archive_format.hpp>
#include <gclab/core/archive/shared_spaces.hpp>
#include <gclab/core/flags/sharing_flags.hpp>

namespace gclab::detail {

struct ArchiveRequest {
  const SharingFlags& flags;
  const ReferenceFormat& format;  ///< Of the heap.
  const ObjectAccess& objects;
  std::string_view identity;
  const std::vector<SharedRoot>& roots;
  FunctionRef<bool(Ref)> is_immutable;
};

/// The same graph always gives the same bytes. Throws ConfigError.
std::string compose_archive(const ArchiveRequest& request);

}  // namespace gclab::detail
