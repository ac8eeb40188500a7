#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {

Global::Global(Heap& heap) : registry_{detail::Internals::runtime(heap).root_registry} {
  registry_.add(*this);
}

Global::Global(Global&& other) noexcept : registry_{other.registry_} {
  registry_.add(*this);
  registry_.hand_over(other, *this);
}

Global& Global::operator=(Global&& other) noexcept {
  GCLAB_CHECK(&registry_ == &other.registry_, "a Global is moved to one of another heap");
  registry_.hand_over(other, *this);
  return *this;
}

Global::~Global() { registry_.remove(*this); }

Pin::Pin(Mutator& mutator, Operand object) : root_{mutator, object} {
  detail::Internals::runtime(mutator).context.require(
      [](const CollectorTraits& traits) { return traits.can_pin(); },
      "pin an object; use a CriticalSection, or");
  root_.registry_.add(*this);
}

Pin::~Pin() { root_.registry_.remove(*this); }

RootSource::RootSource(Heap& heap, std::function<void(Visitor)> list)
    : list_{std::move(list)}, registry_{detail::Internals::runtime(heap).root_registry} {
  registry_.add(*this);
}

RootSource::RootSource(Mutator& owner, std::function<void(Visitor)> list)
    : list_{std::move(list)},
      registry_{detail::Internals::runtime(owner).root_registry},
      owner_{&detail::Internals::state(owner)} {
  owner_->root_sources.push_back(&list_);
}

RootSource::~RootSource() {
  if (owner_ != nullptr) {
    std::erase(owner_->root_sources, &list_);
  } else {
    registry_.remove(*this);
  }
}

ConservativeRange::ConservativeRange(Heap& heap, std::span<const std::byte> memory)
    : memory_{Span::of(Address::of(memory.data()), Bytes{memory.size()})},
      registry_{detail::Internals::runtime(heap).root_registry} {
  if (!detail::Internals::runtime(heap).conservative_roots.are_used())
    throw ConfigError{"a range of conservative roots needs a heap with -XX:+GCConservativeRoots"};
  registry_.add(*this);
}

ConservativeRange::~ConservativeRange() { registry_.remove(*this); }

}  // namespace gclab
