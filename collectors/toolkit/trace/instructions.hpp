// Compiles a kernel's loop twice, for any x86-64 and for one with popcount, BMI2 and AVX2, and picks one at
// run time. So one binary runs everywhere, and the source is written once.
#pragma once

#include <gclab/collectors/toolkit/kernel_flags.hpp>
#include <gclab/core/flags/flag_set.hpp>

namespace gclab::detail {

class Instructions {
 public:
  explicit Instructions(const FlagSet& flags)
      : extended_{*flags.get<KernelFlags>().use_cpu_extensions && available()} {}

  bool extended() const { return extended_; }

  /// Everything that `loop` calls is inlined into it, unless marked noinline.
  template <class Loop>
  void run(Loop loop) const {
    if (extended_) {
      run_extended(loop);
    } else {
      run_portable(loop);
    }
  }

 private:
  template <class Loop>
  [[gnu::flatten, gnu::noinline]] static void run_portable(Loop loop) {
    loop();
  }

#if defined(__x86_64__)
  static bool available() {
    return __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx2");
  }
  template <class Loop>
  [[gnu::flatten, gnu::target("popcnt,bmi,bmi2,avx2")]] static void run_extended(Loop loop) {
    loop();
  }
#else
  static bool available() { return false; }
  template <class Loop>
  static void run_extended(Loop loop) {
    run_portable(loop);
  }
#endif

  bool extended_;
};

}  // namespace gclab::detail
