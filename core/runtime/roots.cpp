#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {
namespace {

bool can_pin(const CollectorTraits& traits) { return traits.pins || traits.moves == Moves::kNever; }

ConfigError refusal_to_pin(const HeapContext& heap) {
  std::vector<std::string> able;
  for (const auto& collector : heap.registry.all<Collector>()) {
    if (can_pin(collector.traits)) able.push_back(collector.name);
  }
  return ConfigError{
      fmt::format(R"(the collector "{}" cannot pin an object; use a CriticalSection, or one of {})",
                  heap.sizes.collector, fmt::join(able, ", "))};
}

}  // namespace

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
  const HeapContext& heap = detail::Internals::runtime(mutator).context;
  if (!can_pin(heap.traits())) throw refusal_to_pin(heap);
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

}  // namespace gclab
