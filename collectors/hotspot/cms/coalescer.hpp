// The sweep's decisions: joins the free blocks that it is given, from the bottom up, and files them.
//
// Neighbours are coalesced, except that a small block stays as it is while its size is in demand. The run in
// hand is not written to until it ends, so the space can be walked at any time. One thread, under the lock.
#pragma once

#include "free_list_space.hpp"

namespace gclab::cms {

class Coalescer {
 public:
  explicit Coalescer(FreeListSpace& space) : space_{space}, top_{space.space().top()} {}

  Span run() const { return run_; }

  /// `block` follows the run in hand, if there is one.
  void add(Span block, bool listed) {
    if (!run_.empty() && FreeLists::is_indexed(block.size()) && is_in_demand()) close();
    if (run_.empty()) {
      run_ = block;
      listed_ = listed;
      return;
    }
    unlist();
    if (listed) remove(block);
    run_.end = block.end;
  }

  /// Joins all the unlisted blocks up to `end` to the run, without reading them, if add() is sure to.
  bool try_extend(Address end) {
    if (run_.empty() || listed_) return false;
    while (largest_short_ >= run_.size() && space_.lists().surplus(largest_short_) >= 0)
      largest_short_ -= kWord;
    if (largest_short_ >= run_.size()) return false;
    run_.end = end;
    return true;
  }

  void close() {
    if (run_.end == top_) unlist();
    if (!run_.empty() && !listed_) space_.release(run_);
    run_ = {};
    listed_ = false;
  }

 private:
  bool is_in_demand() const { return space_.lists().surplus(run_.size()) < (listed_ ? 1 : 0); }
  void unlist() {
    if (std::exchange(listed_, false)) remove(run_);
  }
  void remove(Span block) {
    space_.lists().remove(block);
    if (block.size() > largest_short_ && space_.lists().surplus(block.size()) < 0)
      largest_short_ = block.size();
  }

  FreeListSpace& space_;
  Address top_;
  Span run_;
  bool listed_ = false;  ///< The run is one block that was free before.
  /// No larger size has fewer blocks than its forecast.
  Bytes largest_short_ = FreeLists::kLargestIndexed;
};

}  // namespace gclab::cms
