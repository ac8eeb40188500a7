// A stack and its registers, between which one thread switches. The sanitizers are told.
#pragma once

#include <functional>

#include <ucontext.h>

#include <gclab/core/os/mapping.hpp>

namespace gclab::detail {

class Fiber {
 public:
  /// Stands for the stack of whichever thread switches away from it.
  Fiber() = default;
  /// `body` ends by switching away for good. Throws ConfigError.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// For the one that is running. Returns when another switches back.
  void switch_to(Fiber& next);

 private:
  static void enter(unsigned high, unsigned low);
  void arrive();

  std::function<void()> body_;
  Mapping storage_;
  ucontext_t context_{};

  // For the sanitizers.
  [[maybe_unused]] const void* stack_ = nullptr;
  [[maybe_unused]] std::size_t stack_size_ = 0;
  [[maybe_unused]] void* shadow_ = nullptr;
  Fiber* previous_ = nullptr;
};

}  // namespace gclab::detail
