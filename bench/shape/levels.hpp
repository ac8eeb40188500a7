// The breadth-first levels of a graph, and how busy they can keep a number of workers. The model is after
// Barabash and Petrank (ISMM 2010): a worker takes one object in a step, and sharing out work is free. Here a
// level ends before the next starts.
//
// Invariant: every figure depends on the graph alone, not on the order of its roots, slots or objects.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace gclab::bench::shape {

struct Ceiling {
  std::uint64_t workers;
  double speedup;

  double utilization() const { return speedup / static_cast<double>(workers); }
};

class Levels {
 public:
  /// Walks from `roots`, which may repeat. `mark(node)` is true only the first time that it meets a node;
  /// `for_each_target(node, visit)` visits what each of its slots names. It holds two levels at a time.
  template <class Node>
  static Levels walk(std::vector<Node> roots, auto mark, auto for_each_target) {
    Levels levels;
    std::vector<Node> level = std::move(roots);
    std::erase_if(level, [&](Node root) { return !mark(root); });
    for (std::vector<Node> next; !level.empty(); level.swap(next)) {
      levels.add(level.size());
      next.clear();
      for (const Node node : level) {
        for_each_target(node, [&](Node target) {
          ++levels.references_;
          if (mark(target)) next.push_back(target);
        });
      }
    }
    return levels;
  }

  /// For slots that name a reachable object, but that no tracer follows.
  void add_weak_references(std::uint64_t count) { references_ += count; }

  std::uint64_t roots() const { return roots_; }
  std::uint64_t objects() const { return steps_.front(); }
  std::uint64_t references() const { return references_; }
  std::uint64_t depth() const { return depth_; }

  /// For 1, 2, 4 ... 1,024 workers. An empty graph holds none of them back.
  std::vector<Ceiling> ceilings() const {
    std::vector<Ceiling> all;
    for (std::size_t power = 0; power < steps_.size(); ++power) {
      const std::uint64_t workers = std::uint64_t{1} << power;
      all.push_back({workers, depth_ == 0
                                  ? static_cast<double>(workers)
                                  : static_cast<double>(objects()) / static_cast<double>(steps_[power])});
    }
    return all;
  }

 private:
  void add(std::uint64_t size) {
    if (depth_++ == 0) roots_ = size;
    for (std::size_t power = 0; power < steps_.size(); ++power) steps_[power] += ((size - 1) >> power) + 1;
  }

  std::uint64_t roots_ = 0;
  std::uint64_t references_ = 0;
  std::uint64_t depth_ = 0;
  std::array<std::uint64_t, 11> steps_{};  ///< That 2 to the power of the index workers take.
};

}  // namespace gclab::bench::shape
