#include <algorithm>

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

void WorkQueue::share() {
  if (!overflow_.empty()) {
    while (!overflow_.empty() && deque_.push(overflow_.back())) overflow_.pop_back();
    return;
  }
  const std::size_t half = static_cast<std::size_t>(top_ - base_) / 2;
  std::size_t shared = 0;
  while (shared < half && deque_.push(base_[shared])) ++shared;
  if (shared > 0) drop_oldest(shared);
}

bool WorkQueue::steal_from(WorkQueue& victim) {
  for (std::size_t wanted = std::min((victim.offered() + 1) / 2, kMaxBatch); wanted > 0; --wanted) {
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
