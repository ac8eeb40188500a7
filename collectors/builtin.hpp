// The collectors that come with gclab.
#pragma once

#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {

/// HotSpot's collectors, flags and sizing rules. Add your own parts to the result.
GCLAB_API Registry builtin_collectors();

}  // namespace gclab
