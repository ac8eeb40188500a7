// Compiles a kernel's loop twice, for any x86-64 and for one with popcount, BMI2, AVX2 and PREFETCHW, and
// picks one at run time. So one binary runs everywhere, and the source is written once.
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <gclab/collectors/toolkit/kernel_flags.hpp>
#include <gclab/core/flags/flag_set.hpp>

namespace gclab::detail {

class Instructions {
 public:
  /// The portable ones.
  Instructions() = default;
  explicit Instructions(const FlagSet& flags)
      : extended_{*flags.get<KernelFlags>().use_cpu_extensions && available()} {}

  bool extended() const { return extended_; }

  /// Everything that `loop` calls is inlined into it, unless marked noinline.
  template <class Loop>
  void run(const Loop& loop) const {
    if (extended_) {
      run_extended(loop);
    } else {
      run_portable(loop);
    }
  }

 private:
  template <class Loop>
  [[gnu::flatten, gnu::noinline]] static void run_portable(const Loop& loop) {
    loop();
  }

#if defined(__x86_64__)
  static bool available() {
    // Clang has no name for it. A hypervisor makes the question slow.
    static const bool prefetches_to_write = [] {
      unsigned unused = 0;
      unsigned features = 0;
      return __get_cpuid(0x8000'0001, &unused, &unused, &features, &unused) != 0 &&
             (features & bit_PRFCHW) != 0;
    }();
    return prefetches_to_write && __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx2");
  }
  template <class Loop>
  [[gnu::flatten, gnu::noinline, gnu::target("popcnt,bmi,bmi2,avx2,prfchw")]] static void run_extended(
      const Loop& loop) {
    loop();
  }
#else
  static bool available() { return false; }
  template <class Loop>
  static void run_extended(const Loop& loop) {
    run_portable(loop);
  }
#endif

  bool extended_ = false;
};

}  // namespace gclab::detail
