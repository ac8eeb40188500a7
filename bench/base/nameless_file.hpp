// A file that nobody else can find, and that is gone once it is closed, however the process ends.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>

#include <fcntl.h>
#include <unistd.h>

namespace gclab::bench {

/// Null, with errno, if the system refuses.
inline std::FILE* open_nameless(const std::filesystem::path& folder) {
  std::string path = folder / ".gclab-XXXXXX.tmp";
  const int descriptor = mkostemps(path.data(), std::strlen(".tmp"), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  std::FILE* const file = fdopen(descriptor, "w+");
  if (file != nullptr) std::setvbuf(file, nullptr, _IONBF, 0);  // So a write that returns has happened.
  return file;
}

}  // namespace gclab::bench
