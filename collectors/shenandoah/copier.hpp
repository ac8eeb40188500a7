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
    const Ref copy = prepare(object, header, parts_.tenuring.age_for(parts_.regions.at(object.address())));
    return copy ? publish({object, header, copy}) : keep(object, header);
  }

  /// The same for a little of a region. Returns how far it came.
  [[gnu::flatten]] Address evacuate_some(const Region& region, Span rest) {
    // Publishing waits for all stores before it, so many copies are made first.
    std::array<Copy, 64> batch;
    std::size_t count = 0;
    const auto publish_batch = [&] {
      for (const Copy& copy : std::span{batch}.first(std::exchange(count, 0))) publish(copy);
    };
    const Address end =
        parts_.live.visit_some(rest, [&, old_age = parts_.tenuring.age_for(region)](Ref object) {
          const Header header = published_header(object);
          if (header.is_forwarded()) return header_of(header.forwardee()).size();
          if (header.is_kept()) return header.size();
          if (const Ref copy = prepare(object, header, old_age)) {
            batch[count++] = {object, header, copy};
            if (count == batch.size()) publish_batch();
          } else {
            keep(object, header);
          }
          return header.size();
        });
    publish_batch();
    return end;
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
  struct Copy {
    Ref object;
    Header header;
    Ref copy;
  };

  void open_buffers() {
    const Bytes size = owner_ == Owner::kWorker ? 32_KiB : 4_KiB;
    survivors_ = {parts_.survivors, size};
    promoted_ = {parts_.promotion, size};
  }

  /// Null if there is no room.
  Ref prepare(Ref object, Header header, unsigned old_age) {
    has_work_ = true;
    const Bytes size = header.size();
    Plab& buffer = header.age() >= old_age ? promoted_ : survivors_;
    Address room = buffer.top();
    if (buffer.has_room(size) && !parts_.forces_failures) [[likely]] {
      buffer.bump(size);
    } else if (room = find_room(buffer, size); !room) {
      return {};
    }
    prepare_copy(object, header, Ref::at(room));
    return Ref::at(room);
  }

  Ref publish(const Copy& made) {
    const Ref place = publish_copy(made.object, made.header, made.copy);
    if (place == made.copy) copied_ += made.header.size();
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
