// Marking's tasks while no worker holds them: after its first pause, and across each that interrupts
// it. Their objects do not move meanwhile, so they stay good. Any thread.
#pragma once

#include <vector>

#include <gclab/core/os/mutex.hpp>
#include <gclab/workers/detail/work_queue.hpp>

namespace gclab::detail {

class GreySet {
 public:
  /// Empties the queue.
  void take_over(WorkQueue& queue) {
    while (true) {
      std::vector<Task> batch;
      queue.take_all(batch);
      if (batch.empty()) return;
      const std::scoped_lock lock{mutex_};
      batches_.push_back(std::move(batch));
    }
  }

  /// Gives the queue some of the newest. False if there are none.
  bool hand_out(WorkQueue& queue) {
    const std::scoped_lock lock{mutex_};
    if (batches_.empty()) return false;
    std::vector<Task>& batch = batches_.back();
    const std::size_t kept = batch.size() - std::min(batch.size(), kTasksAtOnce);
    for (std::size_t index = kept; index < batch.size(); ++index) queue.push(batch[index]);
    batch.resize(kept);
    if (kept == 0) batches_.pop_back();
    return true;
  }

  // While no worker runs.
  bool empty() const { return batches_.empty(); }
  void clear() { batches_.clear(); }

 private:
  static constexpr std::size_t kTasksAtOnce = 512;

  Mutex mutex_{"the lock on the grey objects"};
  std::vector<std::vector<Task>> batches_;  ///< None is empty.
};

}  // namespace gclab::detail
