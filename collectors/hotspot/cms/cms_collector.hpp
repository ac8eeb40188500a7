// CMS: any young part under SerialPolicy, over an old generation that a cycle (cycle.hpp) sweeps.
#pragma once

#include <gclab/collectors/hotspot/cms/cycle.hpp>

namespace gclab::cms {

std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks = {});

}  // namespace gclab::cms
