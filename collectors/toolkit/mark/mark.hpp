// The marking kernel: finds every live object of the heap, and processes references.
#pragma once

#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/collectors/toolkit/tables/object_starts.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// All of a collection that moves nothing, but for the sweep: it also updates the weak tables, and gives the
/// collection its workers' figures. `live` must be clear. Objects below the heap proper are not marked, and
/// count as roots, which the workers share if `starts` has them.
GCLAB_API void mark(CollectionScope& collection, Workers& workers, const LiveMap& live,
                    Staff staff = Staff::kAll, const ObjectStarts* starts = nullptr);

namespace detail {
/// Marks from `floor` up; the objects below it are roots. Leaves the weak tables to the caller, which knows
/// where the live objects will go.
void mark_only(CollectionScope& collection, Workers& workers, Staff staff, const LiveMap& live, Address floor,
               const ObjectStarts* starts);
}  // namespace detail

}  // namespace gclab
