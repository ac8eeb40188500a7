// The pages that a heap can be set up for.
#pragma once

#include <cstdint>

namespace gclab {

enum class PageKind : std::uint8_t { kBase, kTransparentHuge, kHugetlb };

}  // namespace gclab
