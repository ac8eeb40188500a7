// One worker's pending tasks, in three tiers, newest first:
//
//   stack     private and cache-sized; pushing and popping cost no atomic operation
//   overflow  private and growing; takes the older half of a stack that is full
//   deque     stealable; gets old tasks, which tend to be the large ones, when another worker is idle
#pragma once

#include <cstdint>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/object/header.hpp>
#include <gclab/core/os/mapping.hpp>
#include <gclab/workers/detail/deque.hpp>
#include <gclab/workers/task.hpp>

namespace gclab::detail {

inline constexpr unsigned kTasksBetweenBalancing = 128;

class GCLAB_API WorkQueue {
 public:
  static constexpr std::size_t kStackCapacity = 8192;
  /// A kernel may run this far past limit() before it calls spill(): enough for any one record, and so for a
  /// run or a batch of small ones.
  static constexpr std::size_t kHeadroom = Header::kMaxRecordReferences + 1;

  // A kernel's loop keeps the top of the stack in a register, and hands it back around other calls.
  Task* base() const { return base_; }
  Task* limit() const { return base_ + kStackCapacity; }
  Task* top() const { return top_; }
  void set_top(Task* top) { top_ = top; }

  void push(Task task) {
    *top_++ = task;
    if (top_ > limit()) [[unlikely]]
      spill();
  }

  /// Moves all of the stack but its newest tasks to the overflow tier.
  void spill(std::size_t kept = kStackCapacity / 2);
  /// Restocks an empty stack from the other tiers. False if the whole queue is empty.
  bool refill();
  /// Moves the older half of the private tasks to the deque, as far as it has room. False if it moved none.
  bool share();
  /// Offers one task that the kernel held outside the stack. Needs offered() == 0.
  void share(Task task) { deque_.push(task); }
  /// Moves up to half of the victim's deque to this queue's empty stack. False if it got nothing. The oldest
  /// few tasks may stand for nearly all the work, so they go one by one, and batches grow from there.
  bool steal_from(WorkQueue& victim);
  /// Moves out the private tasks, oldest first, or else some of the deque's. None only if it has none.
  void take_all(std::vector<Task>& tasks);

  /// Any thread.
  const void* shared_line() const { return &deque_; }
  std::size_t offered() const { return deque_.size(); }

  /// Tasks that went to the overflow tier since the last call.
  std::uint64_t take_overflow_count() { return std::exchange(overflow_pushes_, 0); }

 private:
  static constexpr std::size_t kDequeCapacity = 1024;
  static constexpr std::size_t kMaxBatch = 128;

  void drop_oldest(std::size_t count);

  Mapping storage_ =
      Mapping::zeroed(Bytes{(kStackCapacity + kHeadroom) * sizeof(Task)}, 0_B, "a worker's stack");
  Task* base_ = storage_.span().start.as<Task>();
  Task* top_ = base_;
  std::vector<Task> overflow_;
  std::uint64_t overflow_pushes_ = 0;
  Deque<kDequeCapacity> deque_;
  std::atomic<std::size_t> last_shared_{0};  ///< Relaxed: it is only a hint.
};

}  // namespace gclab::detail
