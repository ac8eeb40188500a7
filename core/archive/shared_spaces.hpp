// Shared spaces: objects that one run archives under -Xshare:dump, and that later runs map instead of
// building.
//
//   Global types{mutator, find_shared(heap, "types")};
//   if (!types) types.set(build_types(mutator));
//   if (wants_archive(heap)) write_archive(mutator, {{"types", types.get()}}, is_immutable);
//
// A mapped object never moves and never dies. Its tag and data are as they were, but not its identity hash.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/mutator/mutator.hpp>

namespace gclab {

struct SharedRoot {
  std::string name;
  Ref object;
};

/// The heap has mapped an archive.
GCLAB_API bool runs_shared(Heap& heap);

/// Null if the heap runs unshared, or the archive has no root of that name.
GCLAB_API Ref find_shared(Heap& heap, std::string_view name);

/// True under -Xshare:dump.
GCLAB_API bool wants_archive(const Heap& heap);

/// Archives all that the roots reach, which no other mutator may be changing. Immutable objects go to pages
/// that processes share, where a store is a segmentation fault. It is no safepoint. Throws ConfigError if a
/// space is too small, a reference object is reached or the file cannot be written; an earlier file then
/// stays.
GCLAB_API void write_archive(Mutator& mutator, const std::vector<SharedRoot>& roots,
                             FunctionRef<bool(Ref)> is_immutable);

}  // namespace gclab
