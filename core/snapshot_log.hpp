// What snapshot-at-the-beginning marking hears from the mutators: the references that they overwrite, and
// what they take out of reference objects (Yuasa, 1990). Each mutator buffers them, and hands its buffer in
// when it is full and before each pause of the collector's. Any thread.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <gclab/core/units.hpp>

namespace gclab {

class SnapshotLog {
 public:
  using Buffer = std::vector<Ref>;
  static constexpr std::size_t kBufferSize = 1024;

  void add(Buffer buffer) {
    const std::scoped_lock lock{mutex_};
    buffers_.push_back(std::move(buffer));
  }
  std::vector<Buffer> take_all() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(buffers_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Buffer> buffers_;
};

}  // namespace gclab
