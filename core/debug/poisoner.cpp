#include <sanitizer/asan_interface.h>

#include <gclab/core/base/spans.hpp>
#include <gclab/core/debug/poisoner.hpp>

// Null unless the process has the sanitizer, which an embedder may build with though this library is not.
#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region

namespace gclab::detail {

void Poisoner::lift() const {
  for (const Span part : freed_) hand_out(part);
}

void Poisoner::add(const std::vector<Span>& freed) {
  freed_ = without(freed_, freed);
  freed_.insert(freed_.end(), freed.begin(), freed.end());
}

void Poisoner::impose(const HeapUsage& usage, std::vector<Span> in_use) {
  freed_ = without(freed_, std::move(in_use));
  for (const SpaceUsage& space : usage.spaces) {
    if (space.free_blocks) freed_ = without(freed_, {space.generation});
  }
  if (&__asan_poison_memory_region == nullptr) return;
  for (const Span part : freed_) __asan_poison_memory_region(part.start.as<void>(), part.size().count);
}

void Poisoner::hand_out(Span memory) {
  if (&__asan_unpoison_memory_region != nullptr)
    __asan_unpoison_memory_region(memory.start.as<void>(), memory.size().count);
}

}  // namespace gclab::detail
