// A young or mixed collection:
//
//   1. The collection set is condemned, and so is each humongous array that is remembered; those are pinned.
//      A new one keeps its elements alive only if it is reached itself, as if it were young.
//   2. The remembered sets of its old regions are merged into the card table.
//   3. The kernel copies what the roots and the cards lead to.
//   4. A region in which something found no room becomes old, with filler around what stayed. The others are
//      free, and so is each of those arrays that was not reached.
#pragma once

#include "parts.hpp"

namespace gclab::g1 {

Evacuated evacuate(Parts& parts, CollectionScope& collection, const CollectionSet& set);

}  // namespace gclab::g1
