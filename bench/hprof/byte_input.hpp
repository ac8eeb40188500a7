// The bytes of a dump, plain or gzip, as a stream of big-endian numbers that can be read more than once.
//
// Invariant: a read gives all that was asked for or throws DumpError. Offsets count inflated bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <endian.h>

#include <gclab/gclab.hpp>

struct gzFile_s;

namespace gclab::bench::hprof {

/// A file that cannot be read as a heap dump. The message names the file, the cause and the offset.
class DumpError : public ConfigError {
 public:
  using ConfigError::ConfigError;
};

/// How most of those messages end.
inline constexpr std::string_view kDamaged = "the file is damaged, so dump the heap again";

class ByteInput {
 public:
  /// Hears what share of the file a pass has read, from 0 to 1.
  using Listener = std::function<void(double)>;

  explicit ByteInput(std::string path, Listener listener = {});

  void rewind();
  std::uint64_t offset() const { return buffer_offset_ + next_; }
  /// How much of the file on the disk has been read.
  std::uint64_t file_offset() const { return file_offset_; }
  bool at_end() { return next_ == filled_ && !refill(); }

  /// `width` is from 1 to 8 bytes.
  std::uint64_t number(unsigned width) {
    if (filled_ - next_ < sizeof(std::uint64_t)) [[unlikely]]
      return number_across_buffers(width);
    std::uint64_t word = 0;
    std::memcpy(&word, &buffer_[next_], sizeof word);
    next_ += width;
    return be64toh(word) >> (64 - 8 * width);
  }

  void read(std::span<std::byte> out);
  void skip(std::uint64_t count);
  /// For a reader that stops early: gzip's checksum comes after the bytes that it covers.
  void check_rest_of_gzip();

  [[noreturn]] void refuse(std::string_view cause, std::uint64_t at) const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  bool refill();
  void check_inflation() const;
  std::span<const std::byte> take(std::uint64_t at_most);
  std::uint64_t number_across_buffers(unsigned width);

  std::string path_;
  Listener listener_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::uint64_t file_size_ = 0;
  std::uint64_t file_offset_ = 0;
  std::vector<std::byte> buffer_;
  std::uint64_t buffer_offset_ = 0;
  std::size_t next_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace gclab::bench::hprof
