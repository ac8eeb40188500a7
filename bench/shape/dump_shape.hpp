// The shape of a heap dump's graph. No managed heap is made, and no primitive value is kept.
//
// Invariant: beside the index, an object costs 8 bytes and a slot 4; the walk adds two levels.
#pragma once

#include <gclab/bench/hprof/liveness.hpp>
#include <gclab/bench/shape/levels.hpp>

namespace gclab::bench::shape {

/// Of all the objects in a dump, reachable or not.
struct Census {
  std::uint64_t objects = 0;
  std::uint64_t instances = 0;
  std::uint64_t object_arrays = 0;
  std::uint64_t primitive_arrays = 0;
  std::uint64_t classes = 0;
  std::uint64_t dangling_references = 0;
};

struct DumpShape {
  Census census;
  hprof::Liveness liveness;
  Levels levels;
};

/// Reads the file a second time. Throws DumpError.
DumpShape shape_of_dump(hprof::ByteInput& input, const hprof::ObjectIndex& index,
                        std::optional<hprof::Unreachable> fate = {});

}  // namespace gclab::bench::shape
