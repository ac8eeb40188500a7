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

RootSource::RootSource(Heap& heap, std::function<void(Visitor)> list)
    : list_{std::move(list)}, registry_{detail::Internals::runtime(heap).root_registry} {
  registry_.add(*this);
}

RootSource::~RootSource() { registry_.remove(*this); }

}  // namespace gclab
