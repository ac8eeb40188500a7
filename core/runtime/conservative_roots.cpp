#include <algorithm>

#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {

ConservativeRoots::ConservativeRoots(Runtime& runtime)
    : runtime_{runtime}, are_used_{*runtime.context.flags.get<EmbeddingFlags>().conservative_roots} {}

void ConservativeRoots::find() {
  if (!are_used_) return;
  words_.clear();
  for (const MutatorState* mutator : runtime_.world.mutators())
    std::ranges::copy(mutator->safepoint.stack()->words(), std::back_inserter(words_));
  runtime_.root_registry.list_ranges(
      [this](Span range) { gather_words(range, runtime_.context.memory.collected(), words_); });
  std::ranges::sort(words_);
  words_.erase(std::unique(words_.begin(), words_.end()), words_.end());

  objects_.assign(words_.size(), Ref{});
  runtime_.collector->find_objects(words_, objects_);
  std::erase(objects_, Ref{});
  objects_.erase(std::unique(objects_.begin(), objects_.end()), objects_.end());
}

}  // namespace gclab::detail
