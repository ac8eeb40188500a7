#include <pthread.h>
#include <sanitizer/asan_interface.h>

#include <gclab/core/base/check.hpp>
#include <gclab/core/os/native_stack.hpp>

// Null unless the process has the sanitizer, which an embedder may build with though this library is not.
#pragma weak __asan_get_current_fake_stack
#pragma weak __asan_addr_is_in_fake_stack

namespace gclab::detail {
namespace {

Span find_own_stack() {
  pthread_attr_t attributes;
  void* start = nullptr;
  std::size_t size = 0;
  GCLAB_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0,
              "the system cannot say where a mutator's stack is");
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return Span::of(Address::of(start), Bytes{size});
}

/// AddressSanitizer keeps variables in frames of its own, to which the real ones point.
void gather_from_fake_frames(Span stack, Span heap, std::vector<Address>& words) {
  void* const fake_stack =
      &__asan_get_current_fake_stack != nullptr ? __asan_get_current_fake_stack() : nullptr;
  if (fake_stack == nullptr) return;
  std::vector<Address> pointers;
  gather_words(stack, {{1}, {UINTPTR_MAX}}, pointers);
  for (const Address pointer : pointers) {
    void* start = nullptr;
    void* end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack, pointer.as<void>(), &start, &end) != nullptr)
      gather_words({Address::of(start), Address::of(end)}, heap, words);
  }
}

}  // namespace

// The sanitizers would object: it reads the gaps between variables, and those that other threads write.
[[gnu::noinline]] __attribute__((no_sanitize("address", "thread"))) void gather_words(
    Span memory, Span wanted, std::vector<Address>& words) {
  using Word [[gnu::may_alias]] = std::uintptr_t;
  const Span whole_words = enclosed(memory, kWord);
  const std::uintptr_t start = wanted.start.bits;
  const std::uintptr_t size = wanted.size().count;
  for (const Word *at = whole_words.start.as<Word>(), *const end = whole_words.end.as<Word>(); at < end;
       ++at) {
    if (const std::uintptr_t word = *at; word - start < size) words.push_back({word});
  }
}

[[gnu::noinline]] void NativeStack::scan() noexcept {
  __builtin_unwind_init();  // Puts the registers that a call preserves in this frame.
  scan_callers();
  __asm__ volatile("" ::: "memory");  // A tail call would take them out again.
}

[[gnu::noinline]] void NativeStack::scan_callers() {
  thread_local const Span own = find_own_stack();
  const Span stack = other_.empty() ? own : other_;
  const Address here = Address::of(__builtin_frame_address(0));
  GCLAB_CHECK(stack.contains(here), "a mutator runs on a stack that switch_stack() has not been told of");
  words_.clear();
  gather_words({here, stack.end}, heap_, words_);
  gather_from_fake_frames({here, stack.end}, heap_, words_);
}

}  // namespace gclab::detail
