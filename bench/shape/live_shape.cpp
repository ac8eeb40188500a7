#include <gclab/bench/shape/live_shape.hpp>
#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/vm_operation.hpp>

namespace gclab::bench::shape {
namespace {

/// A bit for each word, kept only for the stretches of the heap in which an object was marked.
class SparseMarks {
 public:
  explicit SparseMarks(Span heap) : start_{heap.start}, stretches_(heap.size() / kStretch + 1) {}

  /// False if it was marked before.
  bool mark(Ref object) {
    const std::size_t word = (object.address() - start_) / kWord;
    std::vector<bool>& stretch = stretches_[word / kStretchWords];
    if (stretch.empty()) stretch.resize(kStretchWords);
    if (stretch[word % kStretchWords]) return false;
    stretch[word % kStretchWords] = true;
    return true;
  }

 private:
  static constexpr Bytes kStretch = 4_MiB;
  static constexpr std::size_t kStretchWords = kStretch / kWord;

  Address start_;
  std::vector<std::vector<bool>> stretches_;
};

class LevelWalk final : public VmOperation {
 public:
  explicit LevelWalk(Heap& heap) : heap_{heap} {}

  void run(const ObjectAccess& /*objects*/) override {
    const HeapMemory& memory = detail::Internals::runtime(heap_).context().memory;
    // Not through ObjectAccess, which does not read reference objects.
    const auto for_each_target = [&format = memory.format()](Ref object, auto visit) {
      const std::size_t slots = header_of(object).references(format.slot_size());
      for (std::size_t slot = 0; slot < slots; ++slot) {
        if (const Ref target = format.read(object, slot)) visit(target);
      }
    };
    SparseMarks marks{memory.reserved()};
    const auto mark = [&](Ref object) { return marks.mark(object); };
    levels_ = Levels::walk(detail::copy_roots(heap_), mark, for_each_target);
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
