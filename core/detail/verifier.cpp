#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gclab/core/detail/verifier.hpp>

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
    std::vector<Span> runs = heap.runs;
    std::ranges::sort(runs, {}, &Span::start);
    for (const Span run : runs) walk(run);
    visits_.resize(objects_.size());
  }

  std::uint64_t run() {
    reach_roots(heap_.roots);
    scan_reached(/*through_reference_objects=*/false);
    const std::uint64_t strong_hash = hash_;
    reach_roots(heap_.queued);
    scan_reached(/*through_reference_objects=*/true);
    return strong_hash;
  }

 private:
  struct Visit {
    std::size_t number = 0;  ///< 0 until reached.
    Ref holder;              ///< Null if a root reached it first.
  };

  void walk(Span run) {
    for (Address at = run.start; at < run.end;) {
      const Ref object = Ref::at(at);
      const Header header = header_of(object);
      if (header.is_forwarded() || header.is_kept() || header.is_watched()) {
        throw HeapFault{describe(object) + " is left in a collector's state"};
      }
      if (header.size() < kWord + heap_.format.slot_size() * slot_count(object) ||
          header.size() > run.end - at || header.size().count % heap_.format.object_alignment().count != 0) {
        throw HeapFault{describe(object) + " has an impossible size"};
      }
      if (header.kind() != Kind::kFiller) objects_.push_back(at);
      at += header.size();
    }
  }

  std::size_t slot_count(Ref object) const { return header_of(object).references(heap_.format.slot_size()); }

  void mix(std::uint64_t value) { hash_ = (hash_ ^ value ^ hash_ >> 29) * 0x9e3779b97f4a7c15; }

  /// Null if no object starts there.
  Visit* visit_of(Ref object) {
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
        throw HeapFault{fmt::format("the root at {} holds {:#x}, where no object starts",
                                    static_cast<const void*>(&root), root.address().bits)};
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
    const Span data{payload_of(object) + heap_.format.slot_size() * slots, object.address() + header.size()};
    mix(static_cast<std::uint64_t>(header.kind()));
    mix(header.tag());
    mix(header.payload().count);
    mix(std::hash<std::string_view>{}({data.start.as<char>(), data.size().count}));

    for (std::size_t index = 0; index < slots; ++index) {
      const Ref target = heap_.format.read(object, index);
      const Address slot = payload_of(object) + heap_.format.slot_size() * index;
      const auto fault = [&](std::string_view why) {
        return HeapFault{fmt::format("slot {} of {} holds {:#x}, {}\n{}", index, describe(object),
                                     target.address().bits, why, path_to(object))};
      };
      if (!target) {
        mix(0);
      } else if (!reach(target, object)) {
        throw fault("where no object starts");
      } else if (slot < heap_.barrier.holders_end && target.address() >= heap_.barrier.holders_end &&
                 *heap_.barrier.card_of(slot) == Card::kClean) {
        throw fault("but its card is clean");
      } else if (!heap_.is_remembered(slot, target)) {
        throw fault("but is not remembered");
      }
    }
  }

  const StoppedHeap& heap_;
  std::vector<Address> objects_;  ///< Ascending.
  std::vector<Visit> visits_;     ///< In step with `objects_`.
  std::size_t reached_ = 0;
  std::vector<Ref> unscanned_;
  std::vector<Ref> put_aside_;  ///< Reference objects, whose slots a collection may clear.
  std::uint64_t hash_ = 0;
};

}  // namespace

std::uint64_t verify_heap(const StoppedHeap& heap) { return Verifier{heap}.run(); }

}  // namespace gclab::detail
