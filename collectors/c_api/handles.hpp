// What the handles of <gclab/gclab.h> are, and how an exception becomes its last error.
#pragma once

#include <deque>
#include <optional>

#include <gclab/gclab.h>
#include <gclab/gclab.hpp>

// NOLINTBEGIN(readability-identifier-naming): they are C's.
struct gclab_heap : gclab::Heap {
  using Heap::Heap;
};
struct gclab_global : gclab::Global {
  using Global::Global;
};
struct gclab_root_source : gclab::RootSource {
  using RootSource::RootSource;
};
struct gclab_visitor {
  gclab::RootSource::Visitor visit;
};
struct gclab_pin : gclab::Pin {
  using Pin::Pin;
};
struct gclab_root_range : gclab::ConservativeRange {
  using ConservativeRange::ConservativeRange;
};
struct gclab_queue : gclab::ReferenceQueue {
  using ReferenceQueue::ReferenceQueue;
};
// NOLINTEND(readability-identifier-naming)

namespace gclab::c_api {

using detail::from_c, detail::to_c;

/// With the scopes that C opens and closes by calls.
struct Attached : Mutator {
  using Mutator::Mutator;

  std::deque<CriticalSection> sections;
  std::optional<BlockingRegion> region;
};

inline Attached& owner_of(gclab_mutator* mutator) {
  return static_cast<Attached&>(*static_cast<ObjectAccess*>(const_cast<void*>(mutator->owner)));
}

/// In a handler.
void note_failure() noexcept;

/// What `call` returns, or else null or false.
template <class Call>
auto attempt(Call call) noexcept -> decltype(call()) {
  try {
    return call();
  } catch (...) {
    note_failure();
    return {};
  }
}

template <class Handle, class... Arguments>
Handle* create(Arguments&&... arguments) noexcept {
  return attempt([&] { return std::make_unique<Handle>(std::forward<Arguments>(arguments)...).release(); });
}

}  // namespace gclab::c_api
