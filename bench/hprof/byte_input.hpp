// The bytes of a dump, plain or gzip, as a stream of big-endian numbers that can be read more than once.
//
// Invariant: a read gives all that was asked for or throws DumpError. Offsets count inflated bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <endian.h>

#include <gclab/bench/base/status_line.hpp>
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
  explicit ByteInput(std::string path);

  /// Has a terminal show how far a step such as "indexing" has got, until the next. The empty step shows
  /// nothing.
  void announce(std::string_view step);
  void rewind();
  std::uint64_t offset() const { return buffer_offset_ + next_; }
  bool at_end() { return next_ == filled_ && !refill(); }

  /// `width` is from 1 to 8 bytes.
  [[gnu::always_inline]] std::uint64_t number(unsigned width) {
    if (filled_ - next_ < sizeof(std::uint64_t)) [[unlikely]]
      return number_across_buffers(width);
    std::uint64_t word = 0;
    std::memcpy(&word, &buffer_[next_], sizeof word);
    next_ += width;
    return be64toh(word) >> (64 - 8 * width);
  }

  void read(std::span<std::byte> out);
  void skip(std::uint64_t count) {
    if (count > filled_ - next_) [[unlikely]]
      return skip_across_buffers(count);
    next_ += count;
  }
  /// For a reader that stops early: gzip's checksum comes after the bytes that it covers.
  void check_rest_of_gzip();

  // A gzip file may not cost much more to read than a real dump of its size. These two throw if it does.

  /// Before a record of `length` bytes, which starts at `at`, is read. Only a JVM's heap has long runs of
  /// zeros.
  void admit_bytes(std::uint64_t length, bool is_jvm_heap, std::uint64_t at);
  /// For records that take as much time and memory as `count` objects.
  void admit_objects(std::uint64_t count, std::uint64_t at) {
    objects_ += count;
    if (objects_ > kAlwaysAdmittedObjects + file_offset_ && is_gzip_) [[unlikely]]
      refuse_objects(at);
  }

  [[noreturn]] void refuse(std::string_view cause, std::uint64_t at) const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  /// Besides one for each byte read. Gzip packs no real object into less than two.
  static constexpr std::uint64_t kAlwaysAdmittedObjects = 1'000'000;

  void show_progress(std::uint64_t done);
  bool refill();
  void check_inflation(std::uint64_t inflated, std::uint64_t at) const;
  void foresee_inflation();
  [[noreturn]] void refuse_objects(std::uint64_t at) const;
  std::span<const std::byte> take(std::uint64_t at_most);
  void skip_across_buffers(std::uint64_t count);
  std::uint64_t number_across_buffers(unsigned width);

  std::string path_;
  std::string_view step_;
  StatusLine line_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::uint64_t file_size_ = 0;
  bool is_gzip_ = false;
  std::uint64_t file_offset_ = 0;  ///< How much of the file on the disk has been read.
  std::uint64_t bytes_besides_heap_ = 0;
  std::uint64_t objects_ = 0;
  std::uint64_t stretch_file_offset_ = 0;  ///< Where the latest stretch of inflated bytes began.
  std::optional<std::uint64_t> repetitive_size_;
  std::vector<std::byte> buffer_;
  std::uint64_t buffer_offset_ = 0;
  std::size_t next_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace gclab::bench::hprof
