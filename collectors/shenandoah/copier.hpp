// One thread's part in an evacuation, be it a worker or a mutator.
//
// Invariant: once it is flushed, the regions that it has copied into can be walked.
#pragma once

#include "parts.hpp"

namespace gclab::shenandoah {

class alignas(64) Copier {
 public:
  enum class Owner : bool { kWorker, kMutator };

  Copier(Parts& parts, Owner owner) : parts_{parts}, owner_{owner} { open_buffers(); }

  /// Where a live object of a condemned region is from now on.
  Ref evacuate(Ref object) {
    const Header header = published_header(object);
    if (const Ref place = settled_place(object, header)) return place;
    const Region& region = parts_.regions.at(object.address());
    return copy(object, header, is_old(region), region.age);
  }

  /// The same for a little of a region. Returns how far it came.
  Address evacuate_some(const Region& region, Span rest) {
    return parts_.live.visit_some(rest, [this, old = is_old(region), age = region.age](Ref object) {
      const Header header = published_header(object);
      if (header.is_forwarded()) return header_of(header.forwardee()).size();
      if (!header.is_kept()) copy(object, header, old, age);
      return header.size();
    });
  }

  void flush() {
    if (!std::exchange(has_work_, false)) return;
    survivors_.retire();
    promoted_.retire();
    open_buffers();
    kept_.flush();
    parts_.copied.add(copied_.count);
    if (owner_ == Owner::kMutator) parts_.copied_by_mutators.add(copied_.count);
    copied_ = 0_B;
  }

 private:
  static bool is_old(const Region& region) { return (region.traits & kAnyOld) != 0; }

  void open_buffers() {
    const Bytes size = owner_ == Owner::kWorker ? 32_KiB : 4_KiB;
    survivors_ = {parts_.survivors, size};
    promoted_ = {parts_.promotion, size};
  }

  [[gnu::always_inline]] Ref copy(Ref object, Header header, bool is_old, unsigned region_age) {
    has_work_ = true;
    const Bytes size = header.size();
    Plab& buffer = is_old || parts_.promotes(header.age() + region_age) ? promoted_ : survivors_;
    Address room = buffer.top();
    if (buffer.has_room(size) && !parts_.forces_failures) [[likely]] {
      buffer.bump(size);
    } else if (room = find_room(buffer, size); !room) {
      return keep(object, header);
    }
    const Ref place = race_to_copy(object, header, room);
    if (place.address() == room) copied_ += size;
    return place;
  }

  [[gnu::noinline]] Address find_room(Plab& buffer, Bytes size) const {
    if (parts_.forces_failures && parts_.heap.forced.is_due(ForcedPath::kEvacuationFailure)) return {};
    parts_.heap.forced.delay(RaceWindow::kForwarding);
    return buffer.allocate(size);
  }

  [[gnu::noinline]] Ref keep(Ref object, Header header) {
    const Ref place = race_to_keep(object, header);
    if (place != object) return place;
    kept_.add(object);
    parts_.evacuation_failures.add();
    return object;
  }

  Parts& parts_;
  Owner owner_;
  Plab survivors_;
  Plab promoted_;
  Packets<Ref>::Writer kept_{parts_.kept};  ///< Two threads may both add one object.
  Bytes copied_;
  bool has_work_ = false;
};

}  // namespace gclab::shenandoah
