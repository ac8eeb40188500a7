#include <bit>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <xxhash.h>
#include <zstd.h>

#include <gclab/bench/recording/file/blocks.hpp>
#include <gclab/core/base/check.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::recording {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are written as they lie in memory");

/// A transfer that takes the file for text changes it.
constexpr std::string_view kMark = "\x89GCR\r\n\x1a\n";
constexpr int kCompressionLevel = 9;

struct BlockHeader {
  BlockKind kind;
  std::uint32_t size;
  std::uint64_t checksum;
};

std::uint64_t chained(std::uint64_t checksum, BlockKind kind, std::string_view packed) {
  return XXH3_64bits_withSeed(packed.data(), packed.size(), checksum + static_cast<std::uint32_t>(kind));
}

template <class Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

BlockWriter::BlockWriter(std::FILE* file, std::string name) : file_{file}, name_{std::move(name)} {
  put(kMark);
  put(bytes_of(kFormatVersion));
}

void BlockWriter::write(BlockKind kind, std::string_view content) {
  GCLAB_CHECK(content.size() <= kMaxBlockContent.count, "a block is too large to be read back");
  std::string packed(ZSTD_compressBound(content.size()), 0);
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc{};
  packed.resize(size);
  checksum_ = chained(checksum_, kind, packed);
  put(bytes_of(BlockHeader{kind, static_cast<std::uint32_t>(size), checksum_}));
  put(packed);
}

void BlockWriter::put(std::string_view bytes) {
  if (std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) fail_to_write(name_);
}

BlockReader::BlockReader(std::string path) : path_{std::move(path)} {
  std::error_code cause;
  if (!std::filesystem::is_regular_file(path_, cause))
    throw ConfigError{
        fmt::format("cannot read {}: {}", path_, cause ? cause.message() : "it is no regular file")};
  file_.reset(std::fopen(path_.c_str(), "re"));
  if (!file_)
    throw ConfigError{fmt::format("cannot read {}: {}", path_, std::generic_category().message(errno))};

  std::string mark(kMark.size(), 0);
  bytes_read_ = std::fread(mark.data(), 1, mark.size(), file_.get());
  mark.resize(bytes_read_);
  if (!kMark.starts_with(mark)) {
    refuse(mark.find("GCR") != std::string::npos
               ? "the recording was copied as text, which has changed its bytes; copy it again as binary"
               : R"(it is no recording; "gclab record" makes one)");
  }
  offset_ = bytes_read_;
  std::uint32_t version = 0;
  get(&version, sizeof version);
  if (version != kFormatVersion) {
    refuse(fmt::format("the recording is of version {}, and this gclab reads version {}; use a later gclab",
                       version, kFormatVersion));
  }
}

bool BlockReader::next() {
  offset_ = bytes_read_;
  if (kind_ == BlockKind::kSummary) {
    if (std::fgetc(file_.get()) != EOF) refuse_damage("more follows the summary");
    return false;
  }
  BlockHeader header{};
  get(&header, sizeof header);
  if (header.size > ZSTD_compressBound(kMaxBlockContent.count)) refuse_damage("a block is too large");
  packed_.resize(header.size);
  get(packed_.data(), packed_.size());
  checksum_ = chained(checksum_, header.kind, packed_);
  if (header.checksum != checksum_) refuse_damage("a block's checksum is wrong");
  if (header.kind < kind_ || header.kind > BlockKind::kSummary) refuse_damage("a block is out of place");
  kind_ = header.kind;
  // Its two codes for an error are larger than any size.
  content_size_ = {ZSTD_getFrameContentSize(packed_.data(), packed_.size())};
  if (content_size_ > kMaxBlockContent) refuse_damage("a block's content is too large");
  return true;
}

std::string_view BlockReader::content() {
  content_.resize(content_size_.count);
  if (ZSTD_decompress(content_.data(), content_.size(), packed_.data(), packed_.size()) != content_.size())
    refuse_damage("a block does not decompress");
  return content_;
}

void BlockReader::get(void* into, std::size_t size) {
  const std::size_t got = std::fread(into, 1, size, file_.get());
  bytes_read_ += got;
  if (got == size) return;
  if (std::ferror(file_.get()) != 0) refuse("cannot read: " + std::generic_category().message(errno));
  refuse(fmt::format("the recording is cut short after {} bytes; copy or record it again", bytes_read_));
}

void BlockReader::refuse_damage(std::string_view cause) const {
  refuse(fmt::format("{}; the recording is damaged, so copy or record it again", cause));
}

void BlockReader::refuse(std::string_view cause) const {
  throw ConfigError{fmt::format("{}: offset {}: {}", path_, offset_, cause)};
}

}  // namespace gclab::bench::recording
