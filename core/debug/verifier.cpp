#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>

#include <gclab/core/debug/verifier.hpp>

namespace gclab::detail {
namespace {

std::string describe(Ref object) {
  return fmt::format("the object at {:#x} (header {:#018x})", object.address().bits,
                     header_of(object).bits());
}

class Verifier {
 public:
  explicit Verifier(const StoppedHeap& heap) : heap_{heap} {
    for (const SpaceUsage& space : heap.usage.spaces) {
      if (space.top < space.range.start || space.top > space.range.end)
        throw HeapFault{"a space's top is outside it"};
    }
    std::vector<Span> runs = heap.runs.value_or(std::vector<Span>{});
    std::ranges::sort(runs, {}, &Span::start);
    try {
      for (const Span run : runs) walk(run);
    } catch (const HeapFault& fault) {
      throw HeapFault{fmt::format("{}\n  met in a walk of its space, which CollectorTraits::walkable allows",
                                  fault.what())};
    }
    visits_.resize(objects_.size());
  }

  Verified run() {
    reach_roots(heap_.roots);
    scan_reached(/*through_reference_objects=*/false);
    const std::uint64_t strong_hash = hash_;
    reach_roots(heap_.queued);
    scan_reached(/*through_reference_objects=*/true);
    std::vector<Span> objects;
    objects.reserve(traced_.size());
    for (const auto& [start, visit] : traced_)
      objects.push_back(Span::of({start}, header_of(Ref::at({start})).size()));
    std::ranges::sort(objects, {}, &Span::start);
    const auto overlap =
        std::ranges::adjacent_find(objects, [](Span low, Span high) { return low.end > high.start; });
    if (overlap != objects.end()) {
      const Ref second = Ref::at(overlap[1].start);
      throw HeapFault{describe(second) + " overlaps another\n" + path_to(second)};
    }
    return {strong_hash, std::move(objects)};
  }

 private:
  struct Visit {
    std::size_t number = 0;  ///< 0 until reached.
    Ref holder;              ///< Null if a root reached it first.
  };

  Header checked_header(Ref object, Address limit) const {
    const Header header = header_of(object);
    if (header.is_forwarded() || (!heap_.is_mid_cycle && (header.is_kept() || header.is_watched())))
      throw HeapFault{describe(object) + " is left in a collector's state"};
    if (header.size() < kWord + format_.slot_size() * slot_count(object) ||
        header.size() > limit - object.address() || !is_aligned(header.size().count)) {
      throw HeapFault{describe(object) + " has an impossible size"};
    }
    return header;
  }

  void walk(Span run) {
    for (Address at = run.start; at < run.end;) {
      const Header header = checked_header(Ref::at(at), run.end);
      if (header.kind() != Kind::kFiller) objects_.push_back(at);
      at += header.size();
    }
  }

  bool is_aligned(std::size_t bits) const { return bits % format_.object_alignment().count == 0; }

  /// The end of the committed memory in which an object could start there. Null if none could.
  Address limit_of(Address at) const {
    if (!is_aligned(at.bits) || !heap_.memory.whole().contains(at)) return {};
    if (heap_.usage.regions || heap_.usage.is_scattered) return heap_.memory.whole().end;
    const auto space = std::ranges::find_if(heap_.usage.spaces,
                                            [&](const SpaceUsage& one) { return one.range.contains(at); });
    return space != heap_.usage.spaces.end() ? space->range.end : Address{};
  }

  /// What a mutator would get from a slot that holds `target`.
  Ref as_loaded(Ref target) const {
    const bool has_moved = barrier_.loads.passes(target.address()) && limit_of(target.address()) &&
                           header_of(target).is_forwarded();
    return has_moved ? header_of(target).forwardee() : target;
  }

  std::size_t slot_count(Ref object) const { return header_of(object).references(format_.slot_size()); }

  void mix(std::uint64_t value) { hash_ = (hash_ ^ value ^ hash_ >> 29) * 0x9e3779b97f4a7c15; }

  bool is_disowned(Ref object) const {
    return heap_.memory.collected().contains(object.address()) && !heap_.collector.holds(object);
  }
  const char* why_unknown(Ref object) const {
    return is_disowned(object) ? "which Collector::holds() says is free" : "where no object starts";
  }

  /// Null if no object starts there.
  Visit* visit_of(Ref object) {
    if (is_disowned(object)) return nullptr;
    if (!heap_.runs) {
      const Address limit = limit_of(object.address());
      return limit && checked_header(object, limit).kind() != Kind::kFiller ? &traced_[object.address().bits]
                                                                            : nullptr;
    }
    const auto found = std::lower_bound(objects_.begin(), objects_.end(), object.address());
    return found == objects_.end() || *found != object.address() ? nullptr
                                                                 : &visits_[found - objects_.begin()];
  }

  std::string path_to(Ref object) {
    constexpr std::size_t kShown = 8;
    std::string path;
    std::size_t length = 0;
    for (; object; object = visit_of(object)->holder) {
      if (++length <= kShown) path.insert(0, fmt::format(" -> {:#x}", object.address().bits));
    }
    return fmt::format("  reached by: a root{}{}",
                       length > kShown ? fmt::format(" -> ({} more)", length - kShown) : "", path);
  }

  /// Numbers objects in the order reached, and hashes the number. False if there is no such object.
  bool reach(Ref object, Ref holder) {
    Visit* const visit = visit_of(object);
    if (visit == nullptr) return false;
    if (visit->number == 0) {
      *visit = {++reached_, holder};
      if (heap_.is_marked && !(*heap_.is_marked)(object))
        throw HeapFault{describe(object) + " is reachable but not marked\n" + path_to(object)};
      unscanned_.push_back(object);
    }
    mix(visit->number);
    return true;
  }

  void reach_roots(const RootSet& roots) {
    roots.visit_all([&](const Ref& root) {
      if (!reach(root, {})) {
        throw HeapFault{fmt::format("the root at {} holds {:#x}, {}", static_cast<const void*>(&root),
                                    root.address().bits, why_unknown(root))};
      }
    });
  }

  void scan_reached(bool through_reference_objects) {
    if (through_reference_objects) unscanned_.insert(unscanned_.end(), put_aside_.begin(), put_aside_.end());
    while (!unscanned_.empty()) {
      const Ref object = unscanned_.back();
      unscanned_.pop_back();
      if (header_of(object).is_reference_object() && !through_reference_objects) {
        put_aside_.push_back(object);
      } else {
        scan(object);
      }
    }
  }

  void scan(Ref object) {
    const Header header = header_of(object);
    const std::size_t slots = slot_count(object);
    const Span data{payload_of(object) + format_.slot_size() * slots, object.address() + header.size()};
    mix(static_cast<std::uint64_t>(header.kind()));
    mix(header.tag());
    mix(header.has_hash() ? header.hash() : 0);
    mix(header.payload().count);
    mix(std::hash<std::string_view>{}({data.start.as<char>(), data.size().count}));

    for (std::size_t index = 0; index < slots; ++index) {
      const Address slot = format_.slot_of(object, index);
      const Ref target = as_loaded(format_.read(slot));
      const auto fault = [&](std::string_view why) {
        return HeapFault{fmt::format("slot {} of {} holds {:#x}, {}\n{}", index, describe(object),
                                     target.address().bits, why, path_to(object))};
      };
      if (!target) {
        mix(format_.read_any(object, index).bits());
      } else if (!reach(target, object)) {
        throw fault(why_unknown(target));
      } else if (slot < barrier_.holders_end && target.address() >= barrier_.holders_end &&
                 *barrier_.card_of(slot) == Card::kClean) {
        throw fault("but its card is clean");
      } else if (!heap_.collector.accounts_for(slot, target)) {
        throw fault("but is not remembered");
      }
    }
  }

  const StoppedHeap& heap_;
  const ReferenceFormat& format_ = heap_.memory.format();
  const Barrier barrier_ = heap_.collector.barrier();
  std::unordered_map<std::uintptr_t, Visit>
      traced_;                    ///< In place of the next two, if the heap cannot be walked.
  std::vector<Address> objects_;  ///< Ascending.
  std::vector<Visit> visits_;     ///< In step with `objects_`.
  std::size_t reached_ = 0;
  std::vector<Ref> unscanned_;
  std::vector<Ref> put_aside_;  ///< Reference objects, whose slots a collection may clear.
  std::uint64_t hash_ = 0;
};

}  // namespace

Verified verify_heap(const StoppedHeap& heap) { return Verifier{heap}.run(); }

}  // namespace gclab::detail
