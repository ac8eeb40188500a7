// The file that readers of the counters map.
//
// Invariant: it has its name only once it is complete, and it never shrinks. An earlier file of that name is
// unlinked, not emptied, so whoever has that one mapped keeps it.
//
// It is written with pwrite(), which readers see at once through the page cache. A store to a mapping would
// raise SIGBUS if somebody emptied the file, or if a disk that copies on write filled up.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gclab::detail {

class CounterFile {
 public:
  /// Replaces nothing but a regular file. Throws ConfigError, and then leaves the folder as it was.
  CounterFile(std::string path, std::span<const std::byte> contents);
  CounterFile(const CounterFile&) = delete;
  CounterFile& operator=(const CounterFile&) = delete;
  ~CounterFile();

  /// With as many bytes as at first. Reports the first failure on standard error.
  void update(std::span<const std::byte> contents);

 private:
  std::string path_;
  int descriptor_ = -1;
  bool has_failed_ = false;
};

}  // namespace gclab::detail
