#include <vector>

#include <gclab/bench/hprof/sparse_marks.hpp>
#include <gclab/bench/recording/playback/identities.hpp>
#include <gclab/bench/run/java_arrays.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench::recording {

Identities::Identities(Mutator& mutator)
    : mutator_{mutator}, spare_slots_{java::spare_slots(mutator.heap())} {}

std::uint64_t Identities::digest(std::span<const Ref> roots) const {
  hprof::SparseMarks marks{detail::Internals::runtime(mutator_).context.memory.reserved()};
  std::vector<Ref> unscanned;
  const auto meet = [&](Ref object) {
    const Identity identity = of(object);
    if (identity != 0 && marks.mark(object)) unscanned.push_back(object);
    return identity;
  };

  std::uint64_t sum = 0;
  for (const Ref root : roots) {
    if (const Identity identity = meet(root)) sum += root_term(identity);
  }
  while (!unscanned.empty()) {
    const Ref holder = unscanned.back();
    unscanned.pop_back();
    const Identity identity = of(holder);
    const std::size_t slots = mutator_.reference_count(holder);
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      if (const Identity target = meet(mutator_.load(holder, slot)))
        sum += reference_term(identity, slot, target);
    }
  }
  return sum;
}

}  // namespace gclab::bench::recording
