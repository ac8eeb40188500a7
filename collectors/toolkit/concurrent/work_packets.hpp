// A work packet for each of many regions. Workers share them, and stop within microseconds for a pause.
#pragma once

#include <gclab/workers/workers.hpp>

namespace gclab {

/// A `Region` has a Space, named `space`.
template <class Region>
class WorkPackets {
 public:
  /// Does a little of `rest`, at its start, and returns how far it came.
  using Advance = FunctionRef<Address(Worker&, Region&, Span rest)>;
  static constexpr Bytes kLittle = 64_KiB;

  WorkPackets() = default;
  /// All that they now hold. If `shared` is among them, it has a packet for each kLittle.
  explicit WorkPackets(const std::vector<Region*>& regions, const Region* shared = nullptr) {
    for (Region* const region : regions) {
      Span rest = region->space.used_span();
      for (; region == shared && rest.size() > kLittle; rest.start += kLittle) add(*region, little_of(rest));
      add(*region, rest);
    }
  }

  bool empty() const { return packets_.empty(); }
  void add(Region& region, Span part) { packets_.push_back({&region, part}); }
  void forget_if(FunctionRef<bool(const Region&)> is_gone) {
    std::erase_if(packets_, [&](const Packet& packet) { return is_gone(*packet.region); });
  }

  /// Makes some progress, and more until `must_yield()`. True when all is done.
  bool step(Workers& workers, const char* name, FunctionRef<bool()> must_yield, Advance advance) {
    workers.for_each({name, Staff::kAll}, packets_.size(), [&](Worker& worker, std::size_t index) {
      auto& [region, rest] = packets_[index];
      for (bool first = index == 0; !rest.empty() && (std::exchange(first, false) || !must_yield());)
        rest.start = advance(worker, *region, rest);
    });
    std::erase_if(packets_, [](const Packet& packet) { return packet.rest.empty(); });
    return packets_.empty();
  }

  static Span little_of(Span rest) { return {rest.start, std::min(rest.start + kLittle, rest.end)}; }

 private:
  struct Packet {
    Region* region;
    Span rest;
  };

  std::vector<Packet> packets_;
};

}  // namespace gclab
