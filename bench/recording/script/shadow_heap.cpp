#include <algorithm>
#include <array>

#include <gclab/bench/recording/script/shadow_heap.hpp>

namespace gclab::bench::recording {
namespace {

/// After a full collection, a weak or phantom reference is never all that holds its target.
constexpr bool keeps_alive(Strength strength) {
  return strength != Strength::kWeak && strength != Strength::kPhantom;
}

class PathFinder {
 public:
  PathFinder(const ShadowHeap& heap, const Paths& before) : heap_{heap}, was_doubtful_(heap.size()) {
    paths_.to.resize(heap.size());
    for (Id id = 0; id < before.to.size(); ++id) was_doubtful_[id] = before.is_doubtful(id);
  }

  void add_root(Id id) {
    if (paths_.reaches(id)) return;
    paths_.roots.push_back(id);
    if (arrive(id, {kNull, 0, Reach::kSure})) paths_.digest += root_term(heap_[id].identity);
  }

  /// Breadth first, and the firmer paths first.
  void search() {
    for (const Reach reach : {Reach::kSure, Reach::kRegained, Reach::kSoft}) {
      std::vector<Id>& queue = queue_for(reach);
      for (std::size_t next = 0; next < queue.size(); ++next) {
        if (next + 2 * kLookahead < queue.size()) {
          __builtin_prefetch(&heap_[queue[next + 2 * kLookahead]]);
          __builtin_prefetch(heap_[queue[next + kLookahead]].targets.get());
        }
        leave(queue[next], reach);
      }
      queue.clear();
    }
  }

  /// As few as are easily found: first those that no other of them holds, and then one for each cycle.
  void add_roots_for(std::span<const Id> strays) {
    std::vector<bool> is_held(heap_.size());
    for (const Id id : strays) {
      const ShadowObject& holder = heap_[id];
      for (std::uint32_t slot = 0; slot < holder.slot_count; ++slot) {
        if (keeps_alive(holder.strength_of(slot))) is_held[holder.targets[slot]] = true;
      }
    }
    for (const Id id : strays) {
      if (!is_held[id]) add_root(id);
    }
    search();
    for (const Id id : strays) {
      add_root(id);
      search();
    }
  }

  Paths& paths() { return paths_; }

 private:
  static constexpr std::size_t kLookahead = 8;

  std::vector<Id>& queue_for(Reach reach) { return queues_[static_cast<std::size_t>(reach)]; }

  /// True if this way makes it sure, whether or not it was already.
  bool arrive(Id id, Path path) {
    if (was_doubtful_[id]) path.reach = std::min(path.reach, Reach::kRegained);
    if (path.reach > paths_.to[id].reach) {
      paths_.to[id] = path;
      queue_for(path.reach).push_back(id);
    }
    return path.reach == Reach::kSure;
  }

  void leave(Id id, Reach reach) {
    const ShadowObject& holder = heap_[id];
    for (std::uint32_t slot = 0; slot < holder.slot_count; ++slot) {
      const Id target = holder.targets[slot];
      const Strength strength = holder.strength_of(slot);
      if (target == kNull || !keeps_alive(strength)) continue;
      if (arrive(target, {id, slot, strength == Strength::kStrong ? reach : Reach::kSoft}))
        paths_.digest += reference_term(holder.identity, slot, heap_[target].identity);
    }
  }

  const ShadowHeap& heap_;
  std::vector<bool> was_doubtful_;
  std::array<std::vector<Id>, 4> queues_;
  Paths paths_;
};

std::vector<bool> find_the_living(std::size_t ids, const Paths& before, const Interval& interval) {
  std::vector<bool> lives(ids);
  for (Id id = 0; id < before.to.size(); ++id) lives[id] = before.reaches(id);
  for (const Id id : interval.deaths) lives[id] = false;
  for (const Birth& birth : interval.births) lives[birth.id] = birth.id != kNull;
  return lives;
}

}  // namespace

Paths find_paths(const ShadowHeap& heap, const Paths& before, const Interval& interval) {
  PathFinder finder{heap, before};
  for (const Id root : interval.ending == Ending::kExit ? before.roots : interval.roots)
    finder.add_root(root);
  finder.search();

  const std::vector<bool> lives = find_the_living(heap.size(), before, interval);
  std::vector<Id> strays;
  for (Id id = 0; id < heap.size(); ++id) {
    if (lives[id] && !finder.paths().reaches(id)) strays.push_back(id);
  }
  finder.add_roots_for(strays);

  Paths paths = std::move(finder.paths());
  for (Id id = 0; id < heap.size(); ++id) {
    if (paths.to[id].reach >= Reach::kRegained) paths.strong_bytes += heap[id].bytes;
    if (paths.is_doubtful(id) && !before.is_doubtful(id)) paths.newly_doubtful.push_back(id);
  }
  return paths;
}

}  // namespace gclab::bench::recording
