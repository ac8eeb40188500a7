#include <gclab/core/mutator/object_access.hpp>

namespace gclab {

ObjectAccess::ObjectAccess(const ReferenceFormat& format, const Barrier& barrier,
                           std::unique_ptr<MutatorPart> part)
    : format_{format}, part_{std::move(part)} {
  adopt(barrier, ForcedPaths::none());
}

void ObjectAccess::adopt(const Barrier& barrier, const ForcedPaths& forced) {
  if (barrier.snapshot_log != barrier_.snapshot_log)
    log_ = barrier.snapshot_log != nullptr ? barrier.snapshot_log->attach(barrier) : nullptr;
  barrier_ = barrier;
  forced_ = &forced;
  const bool watches_all = log_ || forced.delays(RaceWindow::kStore);
  watched_ = watches_all || barrier.stores.lines ? kEverywhere : barrier.stores.holders.range;
  only_lines_ = is_narrow_ && !watches_all && !barrier.holders_end ? barrier.stores.lines : LineFilter{};
  only_table_ = is_narrow_ && !watches_all && !barrier.stores.lines && !barrier.stores.by_slot &&
                barrier.stores.values == kEverywhere;
  stores_plainly_ = is_narrow_ && watched_.empty();
  loads_plainly_ = is_narrow_ && format_.narrow().base == 0 && barrier.loads.range.empty();
}

void ObjectAccess::flush() const {
  if (part_) part_->flush();
  if (log_) log_->flush();
}

Ref ObjectAccess::pass_load_barrier(Ref object, std::size_t index, Ref value) const {
  if (!value || !barrier_.loads.passes(value.address())) return value;
  return part_->after_load(format_.slot_of(object, index), value);
}

Ref ObjectAccess::load_weakly(Ref reference, std::size_t index) const {
  Ref value = format_.read(reference, index);
  if (!value || part_->has_lapsed(reference)) return {};
  value = part_->after_weak_load(reference, value);
  if (value && log_) value = log_->after_weak_load(reference, value);
  return pass_load_barrier(reference, index, value);
}

void ObjectAccess::announce_store(Ref object, Address slot, Ref old_value, Ref new_value) const {
  if (log_) log_->before_store(object, slot, old_value, new_value);
  if (barrier_.stores.passes(object, slot, new_value))
    part_->before_store(object, slot, old_value, new_value);
  forced_->delay(RaceWindow::kStore);
}

// Those that the table lets go end here, in a function that saves no register.
void ObjectAccess::store_slowly(Ref object, std::size_t index, Ref value) const {
  if (!only_table_) return announce_and_store(object, index, value);
  if (barrier_.stores.holders.table_passes(object.address())) return log_and_store(object, index, value);
  barrier_.after_store(store_slot(format_.narrow(), object, index, value), value);
}

void ObjectAccess::announce_and_store(Ref object, std::size_t index, Ref value) const {
  announce_store(object, format_.slot_of(object, index), format_.read(object, index), value);
  const Address slot = format_.write(object, index, value);
  forced_->delay(RaceWindow::kStore);
  barrier_.after_store(slot, value);
}

// Most of these end here, in a function that saves no register and does not wait for the old value. That is
// fetched meanwhile, so that the others wait for it and for the table at once.
void ObjectAccess::store_into_old(Ref object, std::size_t index, Ref value) const {
  const Address slot = Address::of(first_slot<Narrow>(object) + index);
  __builtin_prefetch(slot.as(), 1);
  if (barrier_.stores.passes_old(object, slot, value)) return log_and_store(object, index, value);
  store_slot(format_.narrow(), object, index, value);
}

void ObjectAccess::log_and_store(Ref object, std::size_t index, Ref value) const {
  Narrow::Slot& slot = first_slot<Narrow>(object)[index];
  const Narrow::Slot old = load_slot(slot);
  // Whether it is null is hard to predict, and known late.
  const Narrow codec{format_.narrow().base & -std::uintptr_t{old != 0}, format_.narrow().shift};
  part_->before_store(object, Address::of(&slot), codec.decode_non_null(old), value);
  barrier_.after_store(store_slot(format_.narrow(), object, index, value), value);
}

bool ObjectAccess::compare_and_swap(Operand object, std::size_t index, Operand expected,
                                    Operand desired) const {
  GCLAB_ASSERT(has_slot(object.get(), index), "compare_and_swap() of a slot that the object does not have");
  const Address slot = format_.slot_of(object.get(), index);
  // The slot may name the expected object by an old address, and be healed at any moment.
  for (Ref held = format_.read(slot); pass_load_barrier(object.get(), index, held) == expected.get();
       held = format_.read(slot)) {
    announce_store(object.get(), slot, held, desired.get());
    if (!format_.replace(slot, held, desired.get())) continue;
    barrier_.after_store(slot, desired.get());
    return true;
  }
  return false;
}

void ObjectAccess::copy_references(Operand from, std::size_t first, Operand to, std::size_t target,
                                   std::size_t count) const {
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t offset = target <= first ? done : count - 1 - done;
    store(to, target + offset, load(from, first + offset));
  }
}

}  // namespace gclab
