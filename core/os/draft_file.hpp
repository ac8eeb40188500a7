// A file that takes another's place whole or not at all. It is written beside it, and then renamed.
//
// Whoever has the earlier file open or mapped keeps that one. Interrupts wait while a draft exists, so only
// SIGKILL can leave one behind, and its name is hidden and ends in .tmp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <gclab/core/base/api.hpp>
#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::detail {

/// Its members throw std::system_error, which says "cannot write" and names the target.
class GCLAB_API DraftFile {
 public:
  /// Refuses a full disk, and a target that is no writable regular file. A link keeps pointing at it.
  explicit DraftFile(std::string target);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes a draft that was not published.
  ~DraftFile();

  /// Once the file is published, that is in place.
  void write(std::string_view bytes, std::size_t offset = 0) const;
  /// Returns once the disk has it. For the thread that made the draft.
  void publish();

 private:
  void discard() const;
  void require(bool succeeded) const;
  [[noreturn]] void fail(int cause) const;

  std::optional<HeldInterrupts> held_{std::in_place};
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace gclab::detail
