// Where the loads and stores of fast_paths.h go when the collector has to hear of them. The usual ones end in
// a function that saves no register.
#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/mutator/object_access.hpp>

namespace gclab::detail {

struct SlowPaths {
  static const ObjectAccess& owner_of(const gclab_fast_paths* paths) {
    return *static_cast<const ObjectAccess*>(paths->owner);
  }

  static Ref finish_load(const ObjectAccess& access, Ref object, std::size_t index, Ref value) {
    return access.pass_load_barrier(object, index, value);
  }

  static void store(const ObjectAccess& access, Ref object, std::size_t index, Ref value) {
    if (!access.only_table_) return announce_and_store(access, object, index, value);
    if (access.barrier_.stores.holders.table_passes(object.address()))
      return log_and_store(access, object, index, value);
    gclab_mark_card(&access.fast_, store_slot(access.format_.narrow(), object, index, value).bits,
                    value.bits());
  }

  /// It does not wait for the old value. That is fetched meanwhile, so that the stores which need it wait for
  /// it and for the table at once.
  static void store_into_old(const ObjectAccess& access, Ref object, std::size_t index, Ref value) {
    if (access.fast_.slot_size != 4) [[unlikely]]
      return store_wide_into_old(access, object, index, value);
    const Address slot = Address::of(first_slot<Narrow>(object) + index);
    prefetch<Intent::kWrite>(slot);
    if (access.barrier_.stores.passes_old(object, slot, value))
      return log_and_store(access, object, index, value);
    store_slot(access.format_.narrow(), object, index, value);
  }

 private:
  [[gnu::noinline]] static void store_wide_into_old(const ObjectAccess& access, Ref object, std::size_t index,
                                                    Ref value) noexcept {
    Wide::Slot& slot = first_slot<Wide>(object)[index];
    const Ref target = access.format_.without_immediate(value);
    if (access.barrier_.stores.passes_old(object, Address::of(&slot), target))
      access.part_->before_store(object, Address::of(&slot), access.format_.tagged().decode(load_slot(slot)),
                                 target);
    store_slot(Wide{}, object, index, value);
  }

  [[gnu::noinline]] static void announce_and_store(const ObjectAccess& access, Ref object, std::size_t index,
                                                   Ref value) noexcept {
    const ReferenceFormat& format = access.format_;
    access.announce_store(object, format.slot_of(object, index), format.read_any(object, index), value);
    const Address slot = format.write(object, index, value);
    access.forced_->delay(RaceWindow::kStore);
    access.mark_card(slot, value);
  }

  /// For narrow slots.
  [[gnu::noinline]] static void log_and_store(const ObjectAccess& access, Ref object, std::size_t index,
                                              Ref value) noexcept {
    const Narrow& codec = access.format_.narrow();
    Narrow::Slot& slot = first_slot<Narrow>(object)[index];
    const Narrow::Slot old = load_slot(slot);
    // Whether it is null is hard to predict, and known late.
    const Ref old_value = Narrow{codec.base & -std::uintptr_t{old != 0}, codec.shift}.decode_non_null(old);
    access.part_->before_store(object, Address::of(&slot), old_value, value);
    gclab_mark_card(&access.fast_, store_slot(codec, object, index, value).bits, value.bits());
  }
};

}  // namespace gclab::detail

using gclab::detail::from_c, gclab::detail::SlowPaths;

gclab_ref gclab_finish_load(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                            gclab_ref value) noexcept {
  return gclab::detail::to_c(
      SlowPaths::finish_load(SlowPaths::owner_of(paths), from_c(object), index, from_c(value)));
}

void gclab_store_slowly(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                        gclab_ref value) noexcept {
  SlowPaths::store(SlowPaths::owner_of(paths), from_c(object), index, from_c(value));
}

void gclab_store_into_old(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                          gclab_ref value) noexcept {
  SlowPaths::store_into_old(SlowPaths::owner_of(paths), from_c(object), index, from_c(value));
}

void gclab_store_out_of_line(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                             gclab_ref value) noexcept {
  gclab_store(paths, object, index, value);
}

void gclab_overflow_locals() noexcept {
  gclab::detail::check_failed(__FILE__, __LINE__, "locals != locals_end",
                              "a mutator has more than 1,048,576 Locals at once");
}
