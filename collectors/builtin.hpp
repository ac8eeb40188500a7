// The collectors that come with gclab.
#pragma once

#include <gclab/core/registry.hpp>

namespace gclab {

/// HotSpot's collectors, flags and sizing rules. Add your own collectors to the result.
Registry builtin_collectors();

}  // namespace gclab
