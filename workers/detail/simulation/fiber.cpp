#if defined(GCLAB_ASAN)
#include <sanitizer/asan_interface.h>
#elif defined(GCLAB_TSAN)
#include <sanitizer/tsan_interface.h>
#endif

#include <gclab/core/os/page_sizes.hpp>
#include <gclab/workers/detail/simulation/fiber.hpp>

namespace gclab::detail {
namespace {

/// Under a huge page, so that only what is used is resident.
constexpr Bytes kStackSize = 1_MiB;

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_{std::move(body)},
      storage_{Mapping::zeroed(kStackSize, 0_B, "a simulated worker's stack")},
      stack_{storage_.span().start.as<void>()},
      stack_size_{kStackSize.count} {
  protect(Span::of(storage_.span().start, base_page_size()), Access::kNone);
  getcontext(&context_);
  context_.uc_stack = {.ss_sp = storage_.span().start.as<void>(), .ss_size = kStackSize.count};
  // makecontext() passes only ints.
  const std::uintptr_t self = Address::of(this).bits;
  makecontext(&context_, reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(self >> 32),
              static_cast<unsigned>(self));
#if defined(GCLAB_TSAN)
  shadow_ = __tsan_create_fiber(0);
#endif
}

Fiber::~Fiber() {  // NOLINT(modernize-use-equals-default): not under a sanitizer.
#if defined(GCLAB_ASAN)
  if (body_) ASAN_UNPOISON_MEMORY_REGION(stack_, stack_size_);
#elif defined(GCLAB_TSAN)
  if (body_) __tsan_destroy_fiber(shadow_);
#endif
}

void Fiber::enter(unsigned high, unsigned low) {
  Fiber& fiber = *Address{std::uintptr_t{high} << 32 | low}.as<Fiber>();
  fiber.arrive();
  fiber.body_();
}

void Fiber::switch_to(Fiber& next) {
  next.previous_ = this;
  // Not swapcontext(), of which AddressSanitizer warns.
  volatile bool is_back = false;
  getcontext(&context_);
  if (is_back) return arrive();
  is_back = true;
  // The thread may be another than last time, and keeps its own signals blocked.
  next.context_.uc_sigmask = context_.uc_sigmask;
#if defined(GCLAB_ASAN)
  __sanitizer_start_switch_fiber(&shadow_, next.stack_, next.stack_size_);
#elif defined(GCLAB_TSAN)
  if (!body_) shadow_ = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(next.shadow_, 0);
#endif
  setcontext(&next.context_);
}

void Fiber::arrive() {  // NOLINT(readability-convert-member-functions-to-static): not under a sanitizer.
#if defined(GCLAB_ASAN)
  __sanitizer_finish_switch_fiber(shadow_, &previous_->stack_, &previous_->stack_size_);
#endif
}

}  // namespace gclab::detail
