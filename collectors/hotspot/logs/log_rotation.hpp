// When a log goes on in a new file, and how many earlier files are kept.
#pragma once

#include <cstdint>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

/// The defaults are those of -Xlog.
struct LogRotation {
  enum class Scheme : std::uint8_t {
    kRename,    ///< NAME is written, and is renamed to NAME.N when a new heap or its size calls for another.
    kRestart,   ///< The same for a new heap, but a full file is emptied. JDK 8's, for one file.
    kNumbered,  ///< NAME.N.current is written, and is renamed to NAME.N when it is full. JDK 8's, for more.
  };

  Scheme scheme = Scheme::kRename;
  std::uint64_t numbers = 5;  ///< How many values N may take. With none, an earlier file is emptied.
  Bytes size = 20_MiB;        ///< At which a file is full. Zero means never.
};

}  // namespace gclab::detail
