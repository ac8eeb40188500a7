#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/archive/shared_spaces.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {

bool runs_shared(Heap& heap) { return detail::Internals::runtime(heap).context.wiring.archive->is_mapped(); }

Ref find_shared(Heap& heap, std::string_view name) {
  return detail::Internals::runtime(heap).context.wiring.archive->find(name);
}

bool wants_archive(const Heap& heap) { return *heap.flags().get<SharingFlags>().dump; }

void write_archive(Mutator& mutator, const std::vector<SharedRoot>& roots,
                   FunctionRef<bool(Ref)> is_immutable) {
  const HeapContext& heap = detail::Internals::runtime(mutator).context;
  heap.wiring.archive->write(heap.memory.format(), mutator, roots, is_immutable);
}

}  // namespace gclab
