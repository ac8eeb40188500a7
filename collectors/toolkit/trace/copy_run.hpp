// A run (run.hpp) that copies objects of one age into one PLAB.
#pragma once

#include <array>

#include <gclab/collectors/toolkit/trace/copy_payload.hpp>
#include <gclab/collectors/toolkit/trace/forwarding.hpp>
#include <gclab/collectors/toolkit/trace/run.hpp>
#include <gclab/collectors/toolkit/trace/trace_policy.hpp>

namespace gclab::detail {

/// Those that were old are left to the kernel, which counts them apart.
template <class Policy>
bool is_young_and_copied(const Policy& policy, Ref object) {
  return (Policy::kCopiesAllPlain || policy.fate_of(object) == Fate::kCopy) && !policy.was_old(object);
}

template <class Codec, class Policy, bool kTenured>
class CopyRun {
 public:
  using Slot = typename Codec::Slot;

  /// `first` is the header of the object that it starts from.
  CopyRun(const Codec& codec, Policy& policy, Span room, Header first)
      : codec_{codec},
        policy_{policy},
        room_{room},
        state_{first.state()},
        new_state_{(kTenured ? first : first.older()).state()} {}

  bool visit(Pending next) {
    const Ref object = next.object;
    fetch_ahead_of_run<Intent::kWrite>(object);
    const Header stateless{load_header(object).bits() ^ state_};
    const Bytes size = stateless.plain_size();
    if (!stateless.is_small_and_plain() || stateless.state() != 0 || room_.start + size > room_.end ||
        !is_young_and_copied(policy_, object) || (!kTenured && policy_.promotes(object))) [[unlikely]]
      return follow_forwarding(next);

    copy_ = Ref::at(room_.start);
    room_.start += size;
    Plab::fetch_beyond(copy_.address());
    store_header(object, Header::forwarding_to(copy_));
    slots_ = stateless.plain_references();
    // Read before the copy is written, for the reason in copy_payload().
    if (slots_ > 0) first_values_[0] = first_slot<Codec>(object)[0];
    if (slots_ > 1) first_values_[1] = first_slot<Codec>(object)[1];
    copy_payload(object, copy_, size);
    set_header(copy_, Header{stateless.bits() | new_state_});
    policy_.note_copy(copy_, size, kTenured);
    policy_.note_move(object, copy_);
    redirect(codec_, policy_, next.task, copy_);
    last_ = object;
    ++visits_;
    return true;
  }

  std::size_t slots() const { return slots_; }

  bool leads_on(std::size_t index, Pending& child) const {
    const Slot value =
        codec_.without_immediate(index < 2 ? first_values_[index] : first_slot<Codec>(last_)[index]);
    Slot* const slot = first_slot<Codec>(copy_) + index;
    if (!is_due(codec_, policy_, value, slot)) return false;
    child = {Address::of(slot).bits, codec_.decode_non_null(value)};
    return true;
  }

  Ref object_of(Task slot) const { return target_of(codec_, slot); }

  RunEnd end(Task* top) const { return {top, last_, visits_}; }
  Address free() const { return room_.start; }

 private:
  /// So that a slot that leads back does not end the run.
  bool follow_forwarding(Pending next) {
    const Header header = load_header(next.object);
    if (!header.is_forwarded() || !header.forwardee()) return false;
    redirect(codec_, policy_, next.task, header.forwardee());
    slots_ = 0;
    return true;
  }

  const Codec& codec_;
  Policy& policy_;
  Span room_;
  std::uint64_t state_;
  std::uint64_t new_state_;
  int visits_ = 0;
  Ref last_;
  Ref copy_;
  std::size_t slots_ = 0;
  std::array<Slot, 2> first_values_{};
};

}  // namespace gclab::detail
