// An archive is checked as it is, and again with its padding and checksum put right, so that the checks of
// its structure are reached. One that passes is mapped, stored into and collected around.
#include <cstring>
#include <optional>

#include <fmt/format.h>

#include <gclab/core/archive/archive_reader.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {
namespace {

using detail::ArchiveContents;
using detail::ArchivePreamble;

/// An input holds the three parts end to end, since a mutation would be wasted on their padding.
std::string repaired(std::string_view input) {
  ArchivePreamble preamble;
  if (input.size() < sizeof preamble) return std::string{input};
  std::memcpy(&preamble, input.data(), sizeof preamble);
  std::string file;
  for (const Bytes part : {Bytes{sizeof preamble} + preamble.identity_size + preamble.roots_size,
                           preamble.read_only.used, preamble.writable.used}) {
    const std::string_view bytes = input.substr(0, part.count);
    input.remove_prefix(bytes.size());
    file += bytes;
    file.resize(align_up(Bytes{file.size()}, detail::kArchiveGrain).count);
  }
  preamble.checksum = detail::checksum_of(file);
  std::memcpy(file.data(), &preamble, sizeof preamble);
  return file;
}

std::optional<ArchiveContents> contents_of(const std::string& file) {
  try {
    return detail::read_archive(file);
  } catch (const detail::UnusableArchive&) {
    return std::nullopt;
  }
}

void collect_around(const std::string& bytes, const ArchiveContents& contents) {
  const ArchivePreamble& preamble = contents.preamble;
  const MemoryFile file{bytes};
  Heap heap{collectors(),
            kVerifiedSerial + fmt::format("-Xms4m -Xmx4m -XX:SharedArchiveFile={} "
                                          "-XX:{}UseCompressedOops -XX:ObjectAlignmentInBytes={}",
                                          file.path(), preamble.slot_size == kWord ? '-' : '+',
                                          std::min(preamble.object_alignment, 256_B).count)};
  Mutator mutator{heap};
  std::vector<Ref> roots;
  const RootSource source{heap, [&](RootSource::Visitor visit) { visit(roots); }};
  for (const auto& [name, offset] : contents.roots) {
    const Ref root = roots.emplace_back(find_shared(heap, name));
    if (root && offset >= preamble.read_only.capacity && mutator.reference_count(root) > 0)
      mutator.store(root, mutator.reference_count(root) - 1, mutator.allocate_references(1));
  }
  mutator.collect(Collection::kYoung);
  mutator.collect(Collection::kFull);
}

}  // namespace

bool try_archive(std::string_view input) {
  contents_of(std::string{input});
  const std::string file = repaired(input);
  const std::optional<ArchiveContents> contents = contents_of(file);
  if (contents) collect_around(file, *contents);
  return contents.has_value();
}

}  // namespace gclab::fuzz
