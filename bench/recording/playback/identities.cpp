#include <vector>

#include <gclab/bench/hprof/sparse_marks.hpp>
#include <gclab/bench/recording/playback/identities.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench::recording {

std::uint64_t Identities::digest(Mutator& mutator, std::span<const Ref> roots) const {
  hprof::SparseMarks marks{detail::Internals::runtime(mutator).context.memory.reserved()};
  std::vector<Ref> unscanned;
  const auto meet = [&](Ref object) {
    const Identity identity = of(mutator, object);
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
    const Identity identity = of(mutator, holder);
    const std::size_t slots = mutator.reference_count(holder);
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      if (const Identity target = meet(mutator.load(holder, slot)))
        sum += reference_term(identity, slot, target);
    }
  }
  return sum;
}

}  // namespace gclab::bench::recording
