// Reads and writes small files whole, and finds folders to keep them in.
#pragma once

#include <filesystem>
#include <string>

#include <gclab/bench/base/json.hpp>
#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::bench {

namespace fs = std::filesystem;

/// Null if the file is missing or no JSON object.
Json read_json(const fs::path& path);
/// Whole or not at all, and with its schema.
void write_json(const fs::path& path, Json document);
/// Both give what there is, or nothing.
std::string read_text(const fs::path& path);
std::string last_line(const fs::path& path);

/// gclab's own in the user's cache, which may not exist yet. Empty if the user has none.
fs::path cache_folder();

/// A temporary folder that is removed with all that it holds. Interrupts wait for that, so run nothing long
/// but run_process() meanwhile.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  detail::HeldInterrupts held_;
  fs::path path_;
};

}  // namespace gclab::bench
