// A dump's classes in a shared archive, each a root that is named by its object number.
//
// They are archived with their data and their references to each other. A reference to any other object is
// left null, and each run stores it again; a class that has none is immutable.
#pragma once

#include <gclab/bench/hprof/object_index.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

/// `objects` are all of the dump's, by number, and linked.
void archive_classes(Mutator& mutator, std::span<const Ref> objects);

/// For a heap that has mapped an archive. Throws ConfigError unless that has such a class.
Ref archived_class(Heap& heap, ObjectNumber number, const RecordType& type);

}  // namespace gclab::bench::hprof
