// A run (trace/run.hpp) that marks.
#pragma once

#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/collectors/toolkit/trace/run.hpp>
#include <gclab/core/object/codec.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

// So that the two words of the map that a small object touches are both the worker's own, and of one region.
static_assert(kRunMargin >= LiveMap::kBlockSize && Header::kMaxSmallSize < LiveMap::kBlockSize &&
              LiveMap::kRegionSize.count % Leases::kStretch.count == 0);

/// The `Scope` is the Marker's.
template <class Codec, class Scope>
class MarkRun {
 public:
  MarkRun(const Codec& codec, const LiveMap& live, const Scope& scope, Worker& worker)
      : codec_{codec}, live_{live}, scope_{scope}, worker_{worker} {}

  bool visit(Pending next) {
    fetch_ahead_of_run<Intent::kRead>(next.object);
    slots_ = 0;
    if (live_.is_marked(next.object) || scope_.is_stale(next.object)) [[unlikely]]
      return true;
    const Header header = header_of(next.object);
    if (!header.is_small_and_plain()) [[unlikely]]
      return false;
    live_.mark_small(next.object, header.plain_size());
    last_ = next.object;
    slots_ = header.plain_references();
    bytes_ += header.plain_size();
    ++visits_;
    return true;
  }

  std::size_t slots() const { return slots_; }

  bool leads_on(std::size_t index, Pending& child) const {
    auto* const slot = first_slot<Codec>(last_) + index;
    const auto value = codec_.without_immediate(scope_.load(*slot));
    if (!scope_.follows(worker_, slot, value)) return false;
    child.object = codec_.decode_non_null(value);
    child.task = child.object.address().bits;
    return true;
  }

  static Ref object_of(Task task) { return Ref::at({task}); }

  RunEnd end(Task* top) const { return {top, last_, visits_}; }
  Bytes bytes() const { return bytes_; }

 private:
  const Codec& codec_;
  const LiveMap& live_;
  const Scope& scope_;
  Worker& worker_;
  Ref last_;
  std::size_t slots_ = 0;
  Bytes bytes_;
  int visits_ = 0;
};

}  // namespace gclab::detail
