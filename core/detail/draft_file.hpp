// A file that takes another's place whole or not at all. It is written beside it, and then renamed.
//
// Whoever has the earlier file open or mapped keeps that one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <gclab/core/api.hpp>

namespace gclab::detail {

/// Its members throw std::system_error, which says "cannot write" and names the target.
class GCLAB_API DraftFile {
 public:
  /// Refuses a target that could not be written, or is no regular file. A link keeps pointing at it.
  explicit DraftFile(std::string target);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes a draft that was not published.
  ~DraftFile();

  /// From the start of the file. Once it is published, that is in place.
  void write(std::string_view bytes) const;
  /// Returns once the disk has it.
  void flush() const;
  void publish();

 private:
  void require(bool succeeded) const;
  [[noreturn]] void fail(int cause) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace gclab::detail
