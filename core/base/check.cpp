#include <cstdio>
#include <cstdlib>

#include <gclab/core/base/check.hpp>

namespace gclab::detail {

void check_failed(const char* file, int line, const char* condition, const char* meaning) {
  std::fprintf(stderr, "gclab: %s (%s fails at %s:%d)\n", meaning, condition, file, line);
  std::fflush(nullptr);
  std::abort();
}

}  // namespace gclab::detail
