// A recording's file: a mark, a version, and blocks that are compressed one by one.
//
// Invariant: each block's checksum starts from the one before, and the summary comes last. So a file that has
// lost, gained or reordered anything is refused, at the block where that shows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gclab/bench/base/open_file.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::bench::recording {

inline constexpr std::uint32_t kFormatVersion = 1;
inline constexpr Bytes kMaxBlockContent = 2_MiB;

enum class BlockKind : std::uint32_t { kScript = 1, kShapes, kSummary };

class BlockWriter {
 public:
  /// `name` is for messages. Both members throw std::system_error.
  BlockWriter(std::FILE* file, std::string name);
  void write(BlockKind kind, std::string_view content);

 private:
  void put(std::string_view bytes);

  std::FILE* file_;
  std::string name_;
  std::uint64_t checksum_ = kFormatVersion;
};

/// Its members throw ConfigError, which names the file, the offset and the cause.
class BlockReader {
 public:
  explicit BlockReader(std::string path);

  /// Reads and checks the next block. False after the summary.
  bool next();
  BlockKind kind() const { return kind_; }
  std::uint64_t offset() const { return offset_; }
  Bytes content_size() const { return content_size_; }
  /// Good until the next call.
  std::string_view content();

  [[noreturn]] void refuse_damage(std::string_view cause) const;

 private:
  void get(void* into, std::size_t size);
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string path_;
  File file_;
  std::uint64_t offset_ = 0;  ///< Of the block at hand.
  std::uint64_t bytes_read_ = 0;
  std::uint64_t checksum_ = kFormatVersion;
  BlockKind kind_ = BlockKind::kScript;
  Bytes content_size_;
  std::string packed_;
  std::string content_;
};

}  // namespace gclab::bench::recording
