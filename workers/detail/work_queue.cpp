#include <algorithm>
#include <span>

#include <gclab/workers/detail/work_queue.hpp>

namespace gclab::detail {

void WorkQueue::drop_oldest(std::size_t count) { top_ = std::copy(base_ + count, top_, base_); }

void WorkQueue::spill(std::size_t kept) {
  const std::size_t count = static_cast<std::size_t>(top_ - base_) - kept;
  overflow_.insert(overflow_.end(), base_, base_ + count);
  overflow_pushes_ += count;
  drop_oldest(count);
}

bool WorkQueue::refill() {
  if (!overflow_.empty()) {
    const std::size_t kept = overflow_.size() - std::min(overflow_.size(), kStackCapacity / 2);
    top_ = std::copy(overflow_.data() + kept, overflow_.data() + overflow_.size(), base_);
    overflow_.resize(kept);
    return true;
  }
  // Takes back only half, and leaves the rest to the thieves that it was shared for.
  for (std::size_t wanted = std::min((offered() + 1) / 2, kMaxBatch); wanted > 0; --wanted) {
    const std::optional<Task> task = deque_.pop();
    if (!task) break;
    *top_++ = *task;
  }
  std::reverse(base_, top_);
  return top_ != base_;
}

bool WorkQueue::share() {
  const std::size_t wanted =
      overflow_.empty() ? static_cast<std::size_t>(top_ - base_) / 2 : overflow_.size();
  const std::size_t count = std::min(wanted, kDequeCapacity - offered());
  if (count == 0) return false;
  last_shared_.store(count, std::memory_order_relaxed);
  if (overflow_.empty()) {
    for (const Task task : std::span{base_, count}) deque_.push(task);
    drop_oldest(count);
  } else {
    for (const Task task : std::span{overflow_}.last(count)) deque_.push(task);
    overflow_.resize(wanted - count);
  }
  return true;
}

bool WorkQueue::steal_from(WorkQueue& victim) {
  const std::size_t offered = victim.offered();
  const std::size_t gone = std::max(victim.last_shared_.load(std::memory_order_relaxed), offered) - offered;
  for (std::size_t wanted = std::min({(offered + 1) / 2, 1 + gone / 2, kMaxBatch}); wanted > 0; --wanted) {
    const std::optional<Task> task = victim.deque_.steal();
    if (!task) break;
    *top_++ = *task;
  }
  return top_ != base_;
}

void WorkQueue::take_all(std::vector<Task>& tasks) {
  if (top_ == base_ && overflow_.empty()) refill();
  tasks.swap(overflow_);
  overflow_.clear();
  tasks.insert(tasks.end(), base_, std::exchange(top_, base_));
}

}  // namespace gclab::detail
