#include <xxhash.h>

#include <gclab/core/archive/archive_format.hpp>

namespace gclab::detail {

std::uint64_t checksum_of(std::string_view file) {
  file.remove_prefix(offsetof(ArchivePreamble, slot_size));
  return XXH3_64bits(file.data(), file.size());
}

}  // namespace gclab::detail
