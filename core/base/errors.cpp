#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>

namespace gclab {

OutOfMemory::OutOfMemory(Shortage shortage) : shortage_{shortage} {
  const bool is_usual = shortage == Shortage::kHeap;
  fmt::format_to_n(message_.data(), message_.size() - 1, "the managed heap is out of memory{}{}",
                   is_usual ? "" : ": ", is_usual ? "" : name_of(shortage));
}

}  // namespace gclab
