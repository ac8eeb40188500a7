#include <system_error>

#include <fmt/format.h>
#include <sys/stat.h>

#include <gclab/core/archive/archive_writer.hpp>
#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/os/draft_file.hpp>
#include <gclab/core/plugin/heap_options.hpp>

namespace gclab::detail {
namespace {

MemoryReport::Archive summary_of(const ArchiveContents& contents, bool mapped) {
  return {mapped, contents.objects, contents.preamble.read_only.used, contents.preamble.writable.used};
}

std::string layout_in_words(Bytes slot_size, Bytes alignment) {
  return fmt::format("{}-bit references and an alignment of {}", slot_size.count * 8, alignment.count);
}

/// Hands `use` a draft of the archive, and throws ConfigError for what the system refuses.
void with_draft(const std::string& path, FunctionRef<void(DraftFile&)> use) {
  try {
    DraftFile draft{path};
    use(draft);
  } catch (const std::system_error& error) {
    throw ConfigError{fmt::format("-Xshare:dump: {}", error.what())};
  }
}

}  // namespace

SharedArchive::SharedArchive(const SharingFlags& flags, const HeapSizes& sizes, bool collector_can_share,
                             const HeapOptions& options, Warnings& warnings)
    : flags_{flags},
      identity_{options.archive_identity},
      is_derived_{identity_.empty()},
      warnings_{warnings} {
  if (flags.file->empty()) {
    if (*flags.dump) throw ConfigError{"-Xshare:dump needs -XX:SharedArchiveFile=<file>"};
    // A JDK has an archive of its own classes, which is what such a line means.
    if (*flags.require) warnings.add("-Xshare:on has no effect without -XX:SharedArchiveFile=<file>");
    return;
  }
  if (is_derived_ && (*flags.dump || *flags.use || *flags.require))
    identity_ = program_identity(options.caller);
  if (*flags.dump) {
    with_draft(*flags.file, [](DraftFile&) {});  // Fail before the objects are built.
  } else if (*flags.use || *flags.require) {
    try {
      if (!collector_can_share)
        throw UnusableArchive{fmt::format(R"(is of no use to the collector "{}")", sizes.collector)};
      read(sizes);
    } catch (const UnusableArchive& why) {
      give_up(why.what());
    }
  }
}

void SharedArchive::read(const HeapSizes& sizes) {
  const auto unreadable = [] {
    return UnusableArchive{"cannot be read: " + std::generic_category().message(errno)};
  };
  struct stat status {};
  if (stat(flags_.file->c_str(), &status) != 0) throw unreadable();
  if (!S_ISREG(status.st_mode)) throw UnusableArchive{"is no regular file"};  // Opening a pipe would wait.
  file_.reset(std::fopen(flags_.file->c_str(), "re"));
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) throw unreadable();
  if (status.st_size == 0) throw UnusableArchive{"is empty"};

  const Bytes size{static_cast<std::size_t>(status.st_size)};
  const std::optional<Mapping> view = Mapping::reserve_aligned(size, 0_B);
  if (!view || !map_file(view->span(), fileno(file_.get()), 0_B, Access::kRead))
    throw UnusableArchive{"cannot be mapped"};
  ArchiveContents contents = read_archive({view->span().start.as<char>(), size.count});

  const std::string found = layout_in_words(contents.preamble.slot_size, contents.preamble.object_alignment);
  const std::string wanted = layout_in_words(sizes.compressed_refs ? 4_B : kWord, sizes.object_alignment);
  if (found != wanted) throw UnusableArchive{fmt::format("has {}, and the heap has {}", found, wanted)};
  for (std::size_t low_bits = 1; low_bits < contents.immediates.size(); ++low_bits) {
    if (contents.immediates.test(low_bits) && (low_bits & sizes.immediate_bits) == 0)
      throw UnusableArchive{
          "has slots that are no references, and that GCImmediateBits does not mark as immediates"};
  }
  check_identity(contents.identity);
  contents_ = std::move(contents);
}

void SharedArchive::check_identity(const std::string& stored) const {
  if (stored == identity_ || identity_ == kAnyArchive) return;
  if (!is_derived_) throw UnusableArchive{"is stale: it was dumped from something else"};
  if (!stored.empty()) throw UnusableArchive{"is stale: another build of the program dumped it"};
  // The format allows an empty identity, and a stored archive must open.
  warnings_.add(fmt::format("{} does not say which program dumped it; -Xshare:dump writes one that does",
                            *flags_.file));
}

void SharedArchive::give_up(std::string_view why) {
  contents_.reset();
  file_.reset();
  if (*flags_.require) {
    throw ConfigError{fmt::format(
        "Unable to use shared archive.\n{} {}; -Xshare:dump writes a new one, and -Xshare:auto runs without.",
        *flags_.file, why)};
  }
  warnings_.add(fmt::format("running unshared: {} {}", *flags_.file, why));
}

LowerSpaces SharedArchive::lower_spaces(Bytes apart) const {
  if (!contents_) return {.apart = apart};
  const ArchivePreamble& preamble = contents_->preamble;
  const Bytes size = std::max(preamble.read_only.capacity + preamble.writable.capacity, 1_B);
  return {apart, align_up(size, Reservation::kLeastAlignment), preamble.origin};
}

void SharedArchive::map(HeapMemory& memory) {
  if (!contents_) return;
  const ArchivePreamble& preamble = contents_->preamble;
  if (memory.shared().empty()) {
    return give_up(preamble.slot_size == kWord
                       ? fmt::format("needs the addresses from {:#x}, which the heap could not get",
                                     preamble.origin.bits)
                       : "could not be placed within reach of the heap's compressed references");
  }
  start_ = memory.shared().start;
  const auto map_space = [&](Span objects, Bytes offset, Access access) {
    return objects.empty() ||
           map_file(enclosing(objects, kArchiveGrain), fileno(file_.get()), offset, access);
  };
  // A file cannot take the place of a part of a hugetlb page.
  if (!replace_with_base_pages(memory.shared()) || !protect(memory.shared(), Access::kNone) ||
      !map_space(Span::of(start_, preamble.read_only.used), preamble.read_only_start(), Access::kRead) ||
      !map_space(writable(), preamble.writable_start(), Access::kWrite)) {
    return give_up("cannot be mapped");
  }
  file_.reset();
  memory.set_shared_writable(writable());
  obtained_ = summary_of(*contents_, /*mapped=*/true);
}

Span SharedArchive::writable() const {
  return Span::of(start_ + contents_->preamble.read_only.capacity, contents_->preamble.writable.used);
}

Ref SharedArchive::find(std::string_view name) const {
  if (!contents_) return {};
  const auto root = contents_->roots.find(name);
  return root == contents_->roots.end() ? Ref{} : Ref::at(start_ + root->second);
}

void SharedArchive::describe(HeapUsage& usage) const {
  if (!contents_) return;
  const auto add = [&](SpaceRole role, Address start, const ArchivePreamble::Space& space) {
    const Span range = Span::of(start, space.capacity);
    usage.spaces.push_back({role, range, start + space.used, range});
  };
  add(SpaceRole::kSharedReadOnly, start_, contents_->preamble.read_only);
  add(SpaceRole::kSharedReadWrite, writable().start, contents_->preamble.writable);
}

std::optional<MemoryReport::Archive> SharedArchive::obtained() const {
  const std::scoped_lock lock{mutex_};
  return obtained_;
}

void SharedArchive::write(const ReferenceFormat& format, const ObjectAccess& objects,
                          const std::vector<SharedRoot>& roots, FunctionRef<bool(Ref)> is_immutable) {
  if (!*flags_.dump) throw ConfigError{"an archive is written only under -Xshare:dump"};
  const std::string file = compose_archive({flags_, format, objects, identity_, roots, is_immutable});
  const MemoryReport::Archive written = summary_of(read_archive(file), /*mapped=*/false);
  with_draft(*flags_.file, [&](DraftFile& draft) {
    draft.write(file);
    draft.publish();
  });
  const std::scoped_lock lock{mutex_};
  obtained_ = written;
}

}  // namespace gclab::detail
