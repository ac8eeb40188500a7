// Frees the unmarked blocks, from the bottom up. It skips live memory by its marks, and reads only the dead.
//
// Neighbours are coalesced, except that a small block stays as it is while its size is in demand. The run in
// hand is not written to until it ends, so the space can be walked whenever the sweep lets go of the lock.
#include "phases.hpp"

namespace gclab::cms {
namespace {

constexpr Bytes kBetweenPolls = 32_KiB;
constexpr Bytes kWalkAhead = 1_KiB;

class Coalescer {
 public:
  Coalescer(FreeListSpace& space, Address top) : space_{space}, top_{top} {}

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
    if (listed) space_.lists().remove(block);
    run_.end = block.end;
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
    if (std::exchange(listed_, false)) space_.lists().remove(run_);
  }

  FreeListSpace& space_;
  Address top_;
  Span run_;
  bool listed_ = false;  ///< The run is one block that was free before.
};

/// Returns where it stopped: at or past the range's end.
Address sweep_range(FreeListSpace& space, const LiveMap& live, Span range, Coalescer& coalescer) {
  Address at = range.start;
  while (at < range.end) {
    if (live.is_marked(Ref::at(at))) {
      coalescer.close();
      at = live.skip_live({at, range.end});
      continue;
    }
    __builtin_prefetch((at + kWalkAhead).as<void>());
    const Header header = header_of(Ref::at(at));
    const Span block = Span::of(at, header.size());
    if (header.kind() != Kind::kFiller) space.forced().zap({at + kWord, block.end});
    coalescer.add(block, header.kind() == Kind::kFiller && space.lists().contains(block));
    at = block.end;
  }
  return at;
}

bool sweep_space(FreeListSpace& space, const LiveMap& live, FunctionRef<bool()> must_yield) {
  const auto held = space.lock_politely();
  const Address top = space.space().top();
  Span& rest = space.to_sweep;
  Coalescer coalescer{space, top};
  // Two parts at least: the first may only lead back through the run that the last step ended in.
  for (unsigned parts = 1; !rest.empty(); ++parts) {
    rest.start =
        sweep_range(space, live, {rest.start, std::min(rest.start + kBetweenPolls, rest.end)}, coalescer);
    if (rest.empty() || parts < 2 || !(must_yield() || space.lock_wanted())) continue;
    // The next step starts at this run, and so extends it. A block keeps its start however it is split.
    if (!coalescer.run().empty()) rest.start = coalescer.run().start;
    coalescer.close();
    return false;
  }
  coalescer.close();

  space.to_reset = {space.space().bottom(), top};
  space.treat_new_objects(NewObjects::kUnmarked);
  space.forget_growth();
  return true;
}

}  // namespace

bool sweep(Cycle& cycle, FunctionRef<bool()> must_yield) {
  // A space that is done has nothing left to sweep at the steps that follow.
  for (FreeListSpace* space : cycle.swept) {
    if (!sweep_space(*space, cycle.generations.live(), must_yield)) return false;
  }
  cycle.stage = Stage::kReset;
  return true;
}

}  // namespace gclab::cms
