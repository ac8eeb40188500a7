// The unit of work in a trace.
#pragma once

#include <cstdint>

namespace gclab {

/// A word whose meaning is up to whoever traces, such as an object's address or a slot's.
using Task = std::uint64_t;

}  // namespace gclab
