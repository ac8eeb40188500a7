// The work of a counting pause. Counts are coalesced (Levanoni and Petrank, OOPSLA 2001): however often a
// slot changed, only its first and its last value count. And they are deferred: a young object has none, and
// costs nothing if it dies, and roots count only as a pause finds them.
#pragma once

#include "parts.hpp"

namespace gclab::lxr {

/// Makes the young survivors old, and notes the increments and decrements. `is_tracing`: the survivors are
/// marked.
void count_young(Parts& parts, CollectionScope& collection, bool is_tracing);

/// Notes an increment for each new root, and a decrement for each that is gone.
void count_roots(Parts& parts, const Pause& pause);

}  // namespace gclab::lxr
