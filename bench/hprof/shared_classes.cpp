#include <unordered_set>

#include <gclab/bench/hprof/shared_classes.hpp>
#include <gclab/bench/hprof/tags.hpp>

namespace gclab::bench::hprof {

void archive_classes(Mutator& mutator, std::span<const Ref> objects) {
  struct Link {
    Ref holder;
    std::size_t slot;
    Ref target;
  };
  std::vector<SharedRoot> classes;
  std::vector<Link> cut;
  std::unordered_set<std::uintptr_t> holders;
  for (std::size_t number = 0; number < objects.size(); ++number) {
    const Ref object = objects[number];
    if (!is_class(object)) continue;
    classes.push_back({std::to_string(number), object});
    for (std::size_t slot = 0; slot < mutator.reference_count(object); ++slot) {
      const Ref target = mutator.load(object, slot);
      if (!target || is_class(target)) continue;
      cut.push_back({object, slot, target});
      holders.insert(object.address().bits);
      mutator.store(object, slot, Ref{});
    }
  }
  write_archive(mutator, classes, [&](Ref object) { return !holders.contains(object.address().bits); });
  for (const auto& [holder, slot, target] : cut) mutator.store(holder, slot, target);
}

Ref archived_class(Heap& heap, ObjectNumber number, const RecordType& type) {
  const Ref object = find_shared(heap, std::to_string(number));
  if (object && header_of(object) == type.header()) return object;
  throw ConfigError{"the shared archive does not hold this dump's classes; -Xshare:dump writes a new one"};
}

}  // namespace gclab::bench::hprof
