// How a file was compiled, as far as that decides whether its times mean anything.
#pragma once

namespace gclab {

struct BuildTraits {
  bool optimised = false;
  bool assertions = false;
  bool sanitizers = false;
};

#ifdef __has_feature
#define GCLAB_HAS_FEATURE(name) __has_feature(name)
#else
#define GCLAB_HAS_FEATURE(name) 0
#endif

/// Not inline: each source file has its own, from its own options.
constexpr BuildTraits kThisBuild {
#ifdef __OPTIMIZE__
  .optimised = true,
#endif
#ifndef NDEBUG
  .assertions = true,
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || GCLAB_HAS_FEATURE(address_sanitizer) || \
    GCLAB_HAS_FEATURE(thread_sanitizer)
  .sanitizers = true,
#endif
};

#if defined(__SANITIZE_THREAD__) || GCLAB_HAS_FEATURE(thread_sanitizer)
constexpr bool kHasThreadSanitizer = true;
#else
constexpr bool kHasThreadSanitizer = false;
#endif

#undef GCLAB_HAS_FEATURE

}  // namespace gclab
