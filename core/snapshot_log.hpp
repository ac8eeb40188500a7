// What snapshot-at-the-beginning marking hears from the mutators: the references that they overwrite, and
// what they take out of reference objects (Yuasa, 1990). Each mutator buffers them, and hands its buffer in
// when it is full and before each pause of the collector's. Any thread.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include <gclab/core/units.hpp>

namespace gclab {

class SnapshotLog {
 public:
  using Buffer = std::vector<Ref>;
  static constexpr std::size_t kBufferSize = 1024;

  /// Mutators ask `is_marked` too, so that rewriting a few slots for ever logs next to nothing.
  explicit SnapshotLog(std::function<bool(Ref)> is_marked) : is_marked_{std::move(is_marked)} {}

  void add(Buffer buffer) {
    const std::scoped_lock lock{mutex_};
    buffers_.push_back(std::move(buffer));
    count_.store(buffers_.size(), std::memory_order_relaxed);
  }
  std::vector<Buffer> take_all() {
    const std::scoped_lock lock{mutex_};
    count_.store(0, std::memory_order_relaxed);
    return std::exchange(buffers_, {});
  }
  /// Of the buffers. Relaxed: it is a hint.
  std::size_t count() const { return count_.load(std::memory_order_relaxed); }

 private:
  friend class ObjectAccess;

  void drop_marked(Buffer& buffer) const { std::erase_if(buffer, std::cref(is_marked_)); }

  std::function<bool(Ref)> is_marked_;
  std::mutex mutex_;
  std::vector<Buffer> buffers_;
  std::atomic<std::size_t> count_{0};
};

}  // namespace gclab
