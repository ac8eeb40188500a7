// Finds out before a run whether an output will take its first byte, and changes nothing that a reader sees.
#pragma once

#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

namespace gclab::detail {

/// If not, errno says why. Where the system cannot tell, the answer is yes.
inline bool is_writable(int descriptor) {
  const bool refuses = write(descriptor, "", 0) != 0 || fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, 1) != 0;
  return !refuses || (errno != ENOSPC && errno != EDQUOT && errno != EBADF);
}

}  // namespace gclab::detail
