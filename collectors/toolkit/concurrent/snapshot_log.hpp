// What snapshot-at-the-beginning marking hears from the mutators: the references that they overwrite, and
// what they take out of reference objects (Yuasa, 1990). Each mutator buffers them, and hands its buffer in
// when it is full and before each pause of the collector's. Any thread.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <gclab/collectors/toolkit/tables/packets.hpp>
#include <gclab/collectors/toolkit/tables/zones.hpp>
#include <gclab/core/plugin/mutator_part.hpp>

namespace gclab {

class SnapshotLog final : public StoreLog, public Packets<Ref> {
 public:
  using Buffer = Packet;
  static constexpr std::size_t kBufferSize = kPacketSize;

  /// Mutators ask `is_marked` too, so that rewriting a few slots for ever logs next to nothing.
  explicit SnapshotLog(std::function<bool(Ref)> is_marked) : is_marked_{std::move(is_marked)} {}

  /// If the barrier has Zones, only references into the snapshot are logged.
  std::unique_ptr<MutatorPart> attach(const Barrier& barrier) override {
    return std::make_unique<Part>(*this, Zones{barrier});
  }

 private:
  class Part final : public MutatorPart {
   public:
    Part(SnapshotLog& log, const Zones& zones) : log_{log}, zones_{zones} {}

    /// Two threads may both log this value and neither the other's. Only the snapshot's own value matters.
    void before_store(Ref /*object*/, Address /*slot*/, Ref old_value, Ref /*new_value*/) override {
      if (old_value) note(old_value);
    }
    /// The snapshot may have held it only weakly, and the mutator can now store it where marking has been.
    Ref after_weak_load(Ref /*reference*/, Ref value) override {
      note(value);
      return value;
    }
    void flush() override { hand_in(0); }

   private:
    void note(Ref object) {
      if (zones_ && !zones_.is(object.address(), Zones::kInSnapshot)) return;
      if (buffer_.empty()) buffer_.reserve(kBufferSize);
      buffer_.push_back(object);
      if (buffer_.size() == kBufferSize) hand_in(kBufferSize / 2);
    }
    void hand_in(std::size_t most_kept) {
      std::erase_if(buffer_, std::cref(log_.is_marked_));
      if (buffer_.size() > most_kept) log_.add(std::exchange(buffer_, {}));
    }

    SnapshotLog& log_;
    Zones zones_;
    Buffer buffer_;
  };

  std::function<bool(Ref)> is_marked_;
};

}  // namespace gclab
