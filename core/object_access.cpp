#include <gclab/core/object_access.hpp>

namespace gclab {

void ObjectAccess::log_for_snapshot(Ref object) const {
  if (!barrier_.logs(object)) return;
  if (logged_.empty()) logged_.reserve(SnapshotLog::kBufferSize);
  logged_.push_back(object);
  if (logged_.size() == SnapshotLog::kBufferSize) hand_in_log(SnapshotLog::kBufferSize / 2);
}

void ObjectAccess::log_overwritten(Ref object, std::size_t index) const {
  // Two threads may both log this value and neither the other's. Only the snapshot's own value matters.
  log_for_snapshot(format_.read(object, index));
}

void ObjectAccess::hand_in_log(std::size_t most_kept) const {
  if (logged_.empty()) return;
  barrier_.snapshot_log->drop_marked(logged_);
  if (logged_.size() > most_kept) barrier_.snapshot_log->add(std::exchange(logged_, {}));
}

}  // namespace gclab
