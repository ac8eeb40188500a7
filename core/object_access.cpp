#include <gclab/core/object_access.hpp>

namespace gclab {

void ObjectAccess::log_for_snapshot(Ref object) const {
  if (!barrier_.logs(object)) return;
  if (logged_.empty()) logged_.reserve(SnapshotLog::kBufferSize);
  logged_.push_back(object);
  if (logged_.size() == SnapshotLog::kBufferSize) hand_in_log(SnapshotLog::kBufferSize / 2);
}

void ObjectAccess::adopt(const Barrier& barrier, const ForcedPaths& forced) {
  barrier_ = barrier;
  forced_ = &forced;
  store_path_ = choose_store_path();
}

ObjectAccess::StorePath ObjectAccess::choose_store_path() const {
  if (barrier_.snapshot_log != nullptr || forced_->delays(RaceWindow::kStore)) return StorePath::kSlow;
  return format_.mode() == ReferenceMode::kWide ? StorePath::kWide : StorePath::kNarrow;
}

void ObjectAccess::store_slowly(Ref object, std::size_t index, Ref value) const {
  // Two threads may both log this value and neither the other's. Only the snapshot's own value matters.
  log_for_snapshot(format_.read(object, index));
  forced_->delay(RaceWindow::kStore);
  const Address slot = format_.write(object, index, value);
  forced_->delay(RaceWindow::kStore);
  barrier_.after_store(slot, value);
}

void ObjectAccess::hand_in_log(std::size_t most_kept) const {
  if (logged_.empty()) return;
  barrier_.snapshot_log->drop_marked(logged_);
  if (logged_.size() > most_kept) barrier_.snapshot_log->add(std::exchange(logged_, {}));
}

}  // namespace gclab
