// CMS: DefNew or ParNew under SerialPolicy, over an old generation that a cycle (cycle.hpp) sweeps.
#pragma once

#include <gclab/collectors/cms/cycle.hpp>
#include <gclab/collectors/generational/generational_collector.hpp>

namespace gclab::cms {

using MakeYoung = FunctionRef<std::unique_ptr<Young>(Generations&)>;

std::unique_ptr<Collector> make_collector(HeapContext& heap, MakeYoung make_young, Hooks hooks);

template <std::derived_from<Young> YoungPart>
std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks = {}) {
  return make_collector(
      heap, [](Generations& generations) { return std::make_unique<YoungPart>(generations); },
      std::move(hooks));
}

}  // namespace gclab::cms
