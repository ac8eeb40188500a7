// A heap's collector and geometry as JSON: the whole of `gclab sizes`, and most of a run's "config".
#pragma once

#include <gclab/bench/base/json.hpp>
#include <gclab/core/memory/sizes.hpp>

namespace gclab::bench {

Json json_of(const HeapSizes& sizes);

}  // namespace gclab::bench
