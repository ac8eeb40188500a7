// A temporary folder that not even an interrupt leaves behind.
#pragma once

#include <filesystem>

#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::bench::study {

/// Removed with all that it holds. Interrupts wait for that, so run nothing long but run_process() meanwhile.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  detail::HeldInterrupts held_;
  std::filesystem::path path_;
};

}  // namespace gclab::bench::study
