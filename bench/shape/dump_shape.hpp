// The shape of a heap dump's graph. No managed heap is made, and no primitive value is kept.
//
// Invariant: beside the index, an object costs 8 bytes and a slot 4; the walk adds two levels.
#pragma once

#include <gclab/bench/hprof/liveness.hpp>
#include <gclab/bench/shape/levels.hpp>

namespace gclab::bench::shape {

struct DumpShape {
  std::uint64_t dangling_references;
  hprof::Liveness liveness;
  Levels levels;
};

/// Reads the file a second time. Throws DumpError.
DumpShape shape_of_dump(hprof::ByteInput& input, const hprof::ObjectIndex& index,
                        std::optional<hprof::Unreachable> fate = {});

}  // namespace gclab::bench::shape
