// Invariants. GCLAB_CHECK holds in every build; GCLAB_ASSERT, for per-object paths, only without NDEBUG.
#pragma once

#include <gclab/core/base/api.hpp>

namespace gclab::detail {
[[noreturn]] GCLAB_API void check_failed(const char* file, int line, const char* condition,
                                         const char* meaning);
}

#define GCLAB_CHECK(condition, meaning) \
  (__builtin_expect(!!(condition), 1)   \
       ? void()                         \
       : ::gclab::detail::check_failed(__FILE__, __LINE__, #condition, meaning))

#ifdef NDEBUG
#define GCLAB_ASSERT(condition, meaning) static_cast<void>(sizeof(!(condition)))
#else
#define GCLAB_ASSERT(condition, meaning) GCLAB_CHECK(condition, meaning)
#endif
