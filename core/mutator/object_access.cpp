#include <gclab/core/mutator/object_access.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab {
namespace {

static_assert(kWord.count == GCLAB_HEADER_SIZE && kLineSize.count == 1 << GCLAB_LOG_LINE &&
              kCardSize.count == 1 << GCLAB_LOG_CARD && CardFilter::kSize.count == 1 << GCLAB_LOG_ZONE);
static_assert(Card::kDirty == Card{GCLAB_DIRTY_CARD} && CardFilter::kWatched == GCLAB_ZONE_WATCHED &&
              CardFilter::kRemembered == GCLAB_ZONE_REMEMBERED && CardFilter::kClean == GCLAB_ZONE_CLEAN);

gclab_range range_of(Span span) { return {span.start.bits, span.size().count}; }

std::uint8_t form_of_stores(const Barrier& barrier, bool is_narrow) {
  if (barrier.stores.lines) {
    if (barrier.holders_end) return GCLAB_STORES_GENERAL;
    return is_narrow ? GCLAB_STORES_NARROW_BY_LINES : GCLAB_STORES_WIDE_BY_LINES;
  }
  if (!is_narrow || !barrier.stores.holders.range.empty()) return GCLAB_STORES_GENERAL;
  return barrier.zones ? GCLAB_STORES_NARROW_BY_ZONES : GCLAB_STORES_NARROW;
}

bool lies_within(std::size_t first, std::size_t count, std::size_t length) {
  return first <= length && count <= length - first;
}

}  // namespace

ObjectAccess::ObjectAccess(const ReferenceFormat& format, const Barrier& barrier,
                           std::unique_ptr<MutatorPart> part)
    : fast_{.owner = this,
            .base = format.narrow().base,
            .shift = format.narrow().shift,
            .object_alignment = static_cast<std::uint16_t>(format.object_alignment().count),
            .slot_size = static_cast<std::uint8_t>(format.slot_size().count),
            .immediate_bits = static_cast<std::uint8_t>(format.tagged().immediate_bits)},
      format_{format},
      part_{std::move(part)} {
  adopt(barrier, ForcedPaths::none());
}

void ObjectAccess::adopt(const Barrier& barrier, const ForcedPaths& forced) {
  if (barrier.snapshot_log != barrier_.snapshot_log)
    log_ = barrier.snapshot_log != nullptr ? barrier.snapshot_log->attach(barrier) : nullptr;
  barrier_ = barrier;
  forced_ = &forced;
  const StoreFilter& stores = barrier.stores;
  const bool is_narrow = format_.mode() != ReferenceMode::kWide;
  const bool all_are_slow = log_ || forced.delays(RaceWindow::kStore);
  only_table_ =
      is_narrow && !all_are_slow && !stores.lines && !stores.by_slot && stores.values == kEverywhere;

  fast_.slow_holders = range_of(all_are_slow || stores.lines ? kEverywhere : stores.holders.range);
  fast_.usual_stores = form_of_stores(barrier, is_narrow);
  fast_.stores = all_are_slow ? std::uint8_t{GCLAB_STORES_GENERAL} : fast_.usual_stores;
  fast_.lines = stores.lines.base().bits;
  fast_.holders_end = barrier.holders_end.bits;
  fast_.targets_start = barrier.targets_start.bits;
  fast_.cards = barrier.card_base.bits;
  fast_.zones = barrier.zones.base().bits;
  fast_.slow_loads = range_of(barrier.loads.range);
  fast_.loads_plainly = is_narrow && fast_.base == 0 && barrier.loads.range.empty();
}

void ObjectAccess::flush() const {
  if (part_) part_->flush();
  if (log_) log_->flush();
}

Ref ObjectAccess::pass_load_barrier(Ref object, std::size_t index, Ref value) const {
  if (!format_.is_object(value) || !barrier_.loads.passes(value.address())) return value;
  return part_->after_load(format_.slot_of(object, index), value);
}

// An immediate never dies, though the collector takes it for null.
bool ObjectAccess::has_lapsed(Ref reference) const {
  return !is_immediate(format_.read_any(reference, detail::kReferentSlot)) && part_->has_lapsed(reference);
}

Ref ObjectAccess::load_weakly(Ref reference, std::size_t index) const {
  Ref value = format_.read_any(reference, index);
  if (!value || has_lapsed(reference)) return {};
  if (is_immediate(value)) return value;
  value = part_->after_weak_load(reference, value);
  if (value && log_) value = log_->after_weak_load(reference, value);
  return pass_load_barrier(reference, index, value);
}

void ObjectAccess::announce_store(Ref object, Address slot, Ref old_value, Ref new_value) const {
  old_value = format_.without_immediate(old_value);
  new_value = format_.without_immediate(new_value);
  if (log_) log_->before_store(object, slot, old_value, new_value);
  if (barrier_.stores.passes(object, slot, new_value))
    part_->before_store(object, slot, old_value, new_value);
  forced_->delay(RaceWindow::kStore);
}

void ObjectAccess::mark_card(Address slot, Ref value) const {
  if (!is_immediate(value)) gclab_mark_card(&fast_, slot.bits, value.bits());
}

bool ObjectAccess::compare_and_swap(Operand object, std::size_t index, Operand expected,
                                    Operand desired) const {
  GCLAB_ASSERT(has_slot(object.get(), index), "compare_and_swap() of a slot that the object does not have");
  const Address slot = format_.slot_of(object.get(), index);
  while (true) {
    // The slot may name the expected object by an old address, and be healed at any moment.
    const Ref held = format_.read_any(object.get(), index);
    if (pass_load_barrier(object.get(), index, held) != expected.get()) return false;
    announce_store(object.get(), slot, held, desired.get());
    if (format_.replace(slot, held, desired.get())) break;
  }
  mark_card(slot, desired.get());
  return true;
}

bool ObjectAccess::has_slow_stores(Ref object) const {
  if (fast_.stores <= GCLAB_STORES_NARROW_BY_ZONES) return false;
  if (fast_.stores != GCLAB_STORES_GENERAL) return barrier_.stores.lines.is_old(object);
  return object.bits() - fast_.slow_holders.start < fast_.slow_holders.size;
}

// A collector that logs what is overwritten has to hear of each slot. Cards are marked whatever the values.
template <class ValueAt>
void ObjectAccess::store_range(Ref object, std::size_t first, std::size_t count, bool downward,
                               ValueAt value_at) const {
  GCLAB_CHECK(!header_of(object).is_reference_object() && lies_within(first, count, reference_count(object)),
              "a range of slots that the object does not have is stored to");
  if (count == 0) return;
  const auto each = [&](auto store_at) {
    const std::size_t step = downward ? -std::size_t{1} : 1;
    for (std::size_t left = count, offset = downward ? count - 1 : 0; left > 0; --left, offset += step)
      store_at(first + offset, value_at(offset));
  };
  if (has_slow_stores(object)) {
    each([&](std::size_t index, Ref value) {
      announce_store(object, format_.slot_of(object, index), format_.read_any(object, index), value);
      format_.write(object, index, value);
    });
  } else {
    format_.visit([&](auto codec) {
      each([&](std::size_t index, Ref value) { store_slot(codec, object, index, value); });
    });
  }
  barrier_.after_stores({format_.slot_of(object, first), format_.slot_of(object, first + count)});
}

void ObjectAccess::copy_references(Operand from, std::size_t first, Operand to, std::size_t target,
                                   std::size_t count) const {
  const Ref source = from.get();
  GCLAB_CHECK(!header_of(source).is_reference_object() && lies_within(first, count, reference_count(source)),
              "a range of slots that the object does not have is copied");
  store_range(to.get(), target, count, /*downward=*/target > first,
              [this, source, first](std::size_t offset) { return load(source, first + offset); });
}

void ObjectAccess::fill_references(Operand object, std::size_t first, std::size_t count,
                                   Operand value) const {
  store_range(object.get(), first, count, /*downward=*/false,
              [filler = value.get()](std::size_t /*offset*/) { return filler; });
}

}  // namespace gclab
