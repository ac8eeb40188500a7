#include <gclab/bench/hprof/sparse_marks.hpp>
#include <gclab/bench/shape/live_shape.hpp>
#include <gclab/core/mutator/vm_operation.hpp>
#include <gclab/core/object/reference_object.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench::shape {
namespace {

class LevelWalk final : public VmOperation {
 public:
  explicit LevelWalk(Heap& heap) : heap_{heap} {}

  void run(const ObjectAccess& objects) override {
    const HeapMemory& memory = detail::Internals::runtime(heap_).context.memory;
    const ReferenceFormat& format = memory.format();
    std::uint64_t weak_references = 0;
    // load() does not read reference objects.
    const auto for_each_target = [&](Ref object, auto visit) {
      const Header header = header_of(object);
      const bool is_weak = header.is_reference_object() && header.kind() != Kind::kSoft;
      for (std::size_t slot = 0, slots = header.references(format.slot_size()); slot < slots; ++slot) {
        const Ref target = detail::Internals::peek(objects, object, slot);
        if (!target) continue;
        if (is_weak && slot == detail::kReferentSlot) {
          ++weak_references;
        } else {
          visit(target);
        }
      }
    };
    hprof::SparseMarks marks{memory.reserved()};
    const auto mark = [&](Ref object) { return marks.mark(object); };
    levels_ = Levels::walk(detail::copy_roots(heap_), mark, for_each_target);
    levels_.add_weak_references(weak_references);
  }

  const Levels& levels() const { return levels_; }

 private:
  Heap& heap_;
  Levels levels_;
};

}  // namespace

Levels live_shape(Mutator& mutator) {
  mutator.collect(Collection::kFull);
  LevelWalk walk{mutator.heap()};
  mutator.execute(walk);
  return walk.levels();
}

}  // namespace gclab::bench::shape
