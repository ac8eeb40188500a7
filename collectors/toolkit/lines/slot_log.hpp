// The field-logging barrier (Blackburn, ISMM 2019): of the stores into an old object's slot, it hears only
// the first after each pause, and logs the slot with the value that it had in that pause. New objects cost
// one test.
//
// A mutator reads the old value, sets the slot's bit, and then stores. So whoever sets the bit has read
// before any store, and the bit needs no lock: it is set with release and tested with acquire.
//
// Invariant: a slot's bit is set exactly if the slot is in the log, where it is once. A pause clears them
// all.
#pragma once

#include <gclab/collectors/toolkit/tables/packets.hpp>
#include <gclab/collectors/toolkit/tables/side_bits.hpp>
#include <gclab/core/base/cache_lines.hpp>

namespace gclab {

class SlotLog {
 public:
  using Bits = SideBits<1, 4>;  ///< The narrowest slot has 4 bytes.
  struct Entry {
    Address slot;
    Ref old_value;
  };
  using Packet = Packets<Entry>::Packet;

  /// One mutator's end of it.
  class Writer {
   public:
    explicit Writer(SlotLog& log) : logged_{log.logged_}, entries_{log.entries_} {}

    /// For MutatorPart::before_store().
    void note(Address slot, Ref old_value) {
      if (logged_.replace(slot, 0, 1)) entries_.add({slot, old_value});
    }
    void flush() { entries_.flush(); }

   private:
    Bits logged_;
    Packets<Entry>::Writer entries_;
  };

  explicit SlotLog(const Bits& logged) : logged_{logged} {}

  /// With `only_young`, it hears the first store of a young object, and the old values are of no use.
  StoreFilter filter(const LineFilter& lines, bool only_young) const {
    return {.holders = logged_.filter({}, /*unless=*/1),
            .by_slot = true,
            .lines = lines,
            .only_young = only_young};
  }

  bool contains(Address slot) const { return logged_.get(slot) == 1; }
  /// The memory that it takes, roughly.
  Bytes size() const { return kPacketBytes * entries_.count(); }

  // In a pause.

  std::vector<Packet> take_all() { return entries_.take_all(); }
  /// Of the memory that it keeps for the next log.
  void shrink_to(Bytes most) { entries_.shrink_to(most / kPacketBytes); }
  /// Calls `visit(const Entry&)` with the slot in the cache, and rearms it. Each packet must come here.
  template <class Visit>
  void rearm(Packet packet, Visit visit) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t index = 0; index < packet.size(); ++index) {
      if (index + kAhead < packet.size()) {
        prefetch(packet[index + kAhead].slot);
        logged_.prefetch(packet[index + kAhead].slot);
      }
      logged_.clear_with_neighbours(packet[index].slot);
      visit(packet[index]);
    }
    entries_.recycle(std::move(packet));
  }

 private:
  static constexpr Bytes kPacketBytes{sizeof(Entry) * Packets<Entry>::kPacketSize};

  Bits logged_;
  Packets<Entry> entries_;
};

}  // namespace gclab
