// A stand-in for a kernel: traces a forest of numbered nodes, and counts the visits to each.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <gclab/collectors/builtin.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::test {

/// Made with the default flags, and the `rest` of its Setup.
template <class Interface>
std::unique_ptr<Interface> builtin(const std::string& name, auto&&... rest) {
  static const Registry registry = builtin_collectors();
  static const FlagSet flags = registry.flags();
  return registry.find<Interface>(name).make({flags, rest...});
}

inline Workers make_workers(unsigned count, std::unique_ptr<Executor> executor,
                            const std::string& stealing = "best-of-two",
                            const std::string& termination = "park") {
  return {count, std::move(executor), [&](unsigned thief) { return builtin<StealPolicy>(stealing, thief); },
          builtin<TerminationPolicy>(termination, false)};
}

/// Unpinned, and they do not spin between phases.
inline Workers make_workers(unsigned count, const std::string& executor,
                            const std::string& stealing = "best-of-two",
                            const std::string& termination = "park") {
  static Pinning none;
  static Warnings warnings{{}};
  return make_workers(count, builtin<Executor>(executor, count, false, none, warnings), stealing,
                      termination);
}

/// Binary trees in one array, the roots first.
class Forest {
 public:
  Forest(std::size_t roots, std::size_t nodes) : roots_{roots}, visits_(nodes) {}

  /// Roots are only pushed, so they are still private when the worker has no more to claim.
  void trace(Workers& workers, Staff staff = Staff::kAll) {
    workers.trace(
        {"forest", staff}, roots_, [](Worker& worker, std::size_t root) { worker.push(root); },
        [this](Worker& worker) { drain(worker); });
  }

  bool each_visited_once() const {
    return std::all_of(visits_.begin(), visits_.end(), [](int visits) { return visits == 1; });
  }

  std::function<void(Worker&)> before_visit = [](Worker& /*worker*/) {};
  /// The worker's queue is empty, and it will next try to steal or offer to stop.
  std::function<void(Worker&)> before_stealing = [](Worker& /*worker*/) {};

 private:
  void drain(Worker& worker) {
    detail::WorkQueue& queue = worker.queue();
    while (queue.top() != queue.base() || queue.refill()) {
      queue.set_top(queue.top() - 1);
      const Task node = *queue.top();
      before_visit(worker);
      ++visits_[node];
      ++worker.figures().objects;
      for (const Task child : {roots_ + 2 * node, roots_ + 2 * node + 1}) {
        if (child < visits_.size()) queue.push(child);
      }
      worker.balance();
    }
    before_stealing(worker);
  }

  std::size_t roots_;
  std::vector<int> visits_;  ///< Not atomic, so that ThreadSanitizer checks the hand-overs.
};

}  // namespace gclab::test
