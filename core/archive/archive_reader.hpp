// Checks the bytes of an archive, whoever wrote them, so that no collector can be led astray by its objects.
#pragma once

#include <bitset>
#include <map>
#include <stdexcept>
#include <string>

#include <gclab/core/archive/archive_format.hpp>

namespace gclab::detail {

/// Why an archive cannot be used, to follow its name.
class UnusableArchive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ArchiveContents {
  ArchivePreamble preamble;
  std::string identity;
  std::map<std::string, Bytes, std::less<>> roots;  ///< Offsets from the origin.
  std::uint64_t objects = 0;
  std::bitset<kWord.count> immediates{};  ///< Which low bits its unaligned slots have.
};

/// `file` is aligned to a word. Throws UnusableArchive.
ArchiveContents read_archive(std::string_view file);

}  // namespace gclab::detail
