// An executor that takes every liberty the interface allows: its workers come late, twice or not at all.
#pragma once

#include <cstdint>

#include <gclab/workers/executor.hpp>

namespace gclab::bench::conformance {

/// The threads are those of `inner`. The seed decides who is delayed in which job.
Executor::Factory delay_workers(Executor::Factory inner, std::uint64_t seed);

}  // namespace gclab::bench::conformance
