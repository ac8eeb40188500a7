// All of a heap's roots at one moment of a pause, cut into tasks that workers can claim.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <gclab/core/object/codec.hpp>

namespace gclab {

class RootSet {
 public:
  RootSet() = default;
  explicit RootSet(const ReferenceFormat& format) : format_{format} {}

  void add(std::span<Ref> roots) { cut(roots, arrays_); }
  void add(std::span<Ref* const> roots) { cut(roots, scattered_); }

  std::size_t task_count() const { return arrays_.size() + scattered_.size(); }

  /// Calls `visit(Ref&)` for each root of the task that holds an object.
  template <class Visitor>
  void visit(std::size_t task, Visitor&& visit) const {
    if (task < arrays_.size()) {
      for (Ref& root : arrays_[task]) {
        if (format_.is_object(root)) visit(root);
      }
    } else {
      for (Ref* const root : scattered_[task - arrays_.size()]) {
        if (format_.is_object(*root)) visit(*root);
      }
    }
  }

  template <class Visitor>
  void visit_all(Visitor&& visitor) const {
    for (std::size_t task = 0; task < task_count(); ++task) visit(task, visitor);
  }

 private:
  static constexpr std::size_t kRootsPerTask = 512;

  template <class Root>
  static void cut(std::span<Root> roots, std::vector<std::span<Root>>& tasks) {
    for (std::size_t first = 0; first < roots.size(); first += kRootsPerTask) {
      tasks.push_back(roots.subspan(first, std::min(kRootsPerTask, roots.size() - first)));
    }
  }

  ReferenceFormat format_;
  std::vector<std::span<Ref>> arrays_;
  std::vector<std::span<Ref* const>> scattered_;
};

}  // namespace gclab
