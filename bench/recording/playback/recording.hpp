// A recording that is ready to replay: checked, and with its script decompressed into a nameless file.
//
// So decompressing is outside the measured time, and yet memory does not follow the script's length.
#pragma once

#include <filesystem>

#include <gclab/bench/recording/file/script_coding.hpp>
#include <gclab/bench/recording/file/summary.hpp>

namespace gclab::bench::recording {

class Recording {
 public:
  /// Throws ConfigError, or std::system_error if `folder` does not take the script.
  Recording(std::string path, const std::filesystem::path& folder);

  const std::string& path() const { return path_; }
  const Summary& summary() const { return contents_.summary; }
  std::span<const Shape> shapes() const { return contents_.shapes; }

  std::size_t block_count() const { return blocks_.size(); }
  /// Of the block in the recording's own file.
  std::uint64_t offset_of(std::size_t block) const { return blocks_[block].offset; }
  /// Any thread may call it. The decoder reads from `buffer`.
  ScriptDecoder read(std::size_t block, std::vector<Word>& buffer) const;

 private:
  struct Block {
    std::uint64_t offset;
    off_t spooled_at;
    std::size_t words;
  };

  std::string path_;
  Contents contents_;
  File spool_;
  std::vector<Block> blocks_;
};

}  // namespace gclab::bench::recording
