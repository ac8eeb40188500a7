// What a mutator does for the collector: the barriers' slow paths, and waiting for memory.
//
// Invariant: from the pause that starts an evacuation, a mutator holds only objects that will not move again
// in this cycle. So no store, hash or raw pointer can touch what is being copied.
#pragma once

#include "copier.hpp"

namespace gclab::shenandoah {

class Barriers final : public MutatorPart {
 public:
  explicit Barriers(Parts& parts) : parts_{parts} {}

  /// No branch depends on the old value, which is often on its way from memory.
  void before_store(Ref /*object*/, Address /*slot*/, Ref old_value, Ref /*new_value*/) override {
    overwritten_[overwrites_++] = old_value;
    if (overwrites_ == overwritten_.size()) log_overwritten();
  }

  /// The slot is healed, so that its next load takes the fast path.
  Ref after_load(Address slot, Ref value) override {
    const Ref place = copier_.evacuate(value);
    parts_.heap.memory.format().visit([&]<class Codec>(const Codec& codec) {
      heal_slot(codec, *slot.as<typename Codec::Slot>(), value, place);
    });
    return place;
  }

  bool has_lapsed(Ref reference) const override {
    return parts_.young.has_lapsed(reference) || parts_.old.has_lapsed(reference);
  }
  /// The snapshot may have held it only weakly, and the mutator can now store it where marking has been.
  Ref after_weak_load(Ref /*reference*/, Ref value) override {
    log(value);
    return value;
  }

  Ref take_root(Ref value) override {
    log(value);
    return parts_.regions.map().has_any(value, kCondemned) ? copier_.evacuate(value) : value;
  }

  void flush() override {
    log_overwritten();
    young_log_.flush();
    old_log_.flush();
    copier_.flush();
  }

  Span allocate(Collector& /*collector*/, const Allocation& request) override {
    if (resumes_at_) {
      stall("Pacing", [&, until = *std::exchange(resumes_at_, std::nullopt)] { parts_.pacing.pace(until); });
    }
    const Span memory = claim(request);
    // Without a TLAB, the heap asks again for the object alone.
    return memory.empty() && !request.is_tlab() ? await_memory(request) : memory;
  }

 private:
  static constexpr Bytes kLargestTlab = 64_KiB;

  void log(Ref object) {
    if (parts_.young.wants(object)) {
      young_log_.add(object);
    } else if (parts_.old.wants(object) &&
               (!CycleStep::is_long(parts_.old.log()) || parts_.logged.replace(object.address(), 0, 1))) {
      old_log_.add(object);
    }
  }

  [[gnu::noinline]] void log_overwritten() {
    for (const Ref object : std::span{overwritten_}.first(std::exchange(overwrites_, 0))) {
      if (object) log(object);
    }
  }

  Span claim(const Allocation& request) {
    const Span memory =
        parts_.eden.claim(request.collection_deferred ? Purpose::kLastResort : Purpose::kMutator,
                          request.size, std::min(request.tlab_size, kLargestTlab));
    const Bytes region = parts_.regions.region_size();
    if (!memory.empty() && parts_.regions.at(memory.start).space.bottom() == memory.start)
      resumes_at_ = parts_.pacing.note_taken(align_up(request.size, region));
    return memory;
  }

  Span await_memory(const Allocation& request) {
    if (request.size > parts_.heap.sizes.heap.maximum) return {};
    for (Pacing::Stall waiting{parts_.pacing};;) {
      const bool is_hopeless = waiting.is_hopeless();
      if (const Span memory = claim(request); !memory.empty() || is_hopeless) return memory;
      if (!stall("Allocation Stall", [&] { waiting.await_progress(); })) return {};
    }
  }

  Parts& parts_;
  std::size_t overwrites_ = 0;
  std::array<Ref, 256> overwritten_;
  Copier copier_{parts_, Copier::Owner::kMutator};
  Packets<Ref>::Writer young_log_{parts_.young.log()};
  Packets<Ref>::Writer old_log_{parts_.old.log()};
  std::optional<Pacing::Time> resumes_at_;
};

}  // namespace gclab::shenandoah
