// A mutator's fast paths: a description as plain data, and the code that goes by it. It is C11. The C and the
// C++ interface both inline this code, and a JIT compiler would emit the same from the same fields.
//
// Only the mutator's own thread may use its description, and only while it runs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(modernize-use-using, bugprone-macro-parentheses): it is C.
#ifdef __cplusplus
#define GCLAB_C_API extern "C" __attribute__((visibility("default")))
#define GCLAB_NOEXCEPT noexcept
#else
#define GCLAB_C_API
#define GCLAB_NOEXCEPT
#endif
#define GCLAB_INLINE static inline __attribute__((always_inline))
#define GCLAB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GCLAB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// The model checker has its own.
#ifndef GCLAB_LOAD
#define GCLAB_LOAD(type, at, order) __atomic_load_n((const type*)(at), order)
#define GCLAB_STORE(type, at, value, order) __atomic_store_n((type*)(at), (type)(value), order)
#endif

/// The address of an object's header, null, or an immediate.
typedef struct gclab_object* gclab_ref;

enum {
  GCLAB_HEADER_SIZE = 8,  ///< An object's slots follow that.
  GCLAB_ALLOCATION_PREFETCH = 4096,
  GCLAB_LOG_LINE = 8,
  GCLAB_LOG_CARD = 9,
  GCLAB_LOG_ZONE = 20,
  GCLAB_DIRTY_CARD = 1,
  GCLAB_ZONE_WATCHED = 1,
  GCLAB_ZONE_REMEMBERED = 2,
  GCLAB_ZONE_CLEAN = 128,
};

/// The short forms of a store, so that the usual heaps make one test.
enum {
  GCLAB_STORES_NARROW,           ///< 32 bits, and perhaps a card.
  GCLAB_STORES_NARROW_BY_ZONES,  ///< 32 bits, and a card if the zones say so.
  GCLAB_STORES_NARROW_BY_LINES,  ///< 32 bits, and slow if the holder's line is old.
  GCLAB_STORES_WIDE_BY_LINES,    ///< The same with 64.
  GCLAB_STORES_GENERAL,
};

typedef struct gclab_range {
  uintptr_t start;
  uintptr_t size;
} gclab_range;

/// A table's field says where the entry of address 0 would be.
typedef struct gclab_fast_paths {
  uintptr_t top;  ///< From here to `limit`, memory is zero and the mutator's own.
  uintptr_t limit;
  gclab_ref* locals;  ///< The top of the stack of precise roots.

  // These never change, so code may have them built in.
  gclab_ref* locals_end;
  const uint32_t* poll;  ///< Not zero when the collector wants a safepoint.
  const void* owner;
  uintptr_t base;  ///< A narrow slot that is not null leads to `base + (slot << shift)`.
  uint32_t shift;
  uint16_t object_alignment;
  uint8_t slot_size;
  uint8_t immediate_bits;
  /// A slot holds an address in 32 bits, objects are aligned to 8 bytes, and no read ever has a barrier.
  bool direct;

  // These may change at any safepoint.
  bool loads_plainly;  ///< Slots are narrow, with no base and no barrier.
  uint8_t stores;
  uint8_t usual_stores;   ///< What that is while no marker logs stores.
  uintptr_t lines;        ///< A byte for each, which is not zero if it is old.
  uintptr_t holders_end;  ///< The next four are those of the collector's Barrier.
  uintptr_t targets_start;
  uintptr_t cards;
  uintptr_t zones;
  gclab_range slow_holders;  ///< Under GCLAB_STORES_GENERAL.
  gclab_range slow_loads;    ///< By the value.
} gclab_fast_paths;

// The slow paths. None is a safepoint.

GCLAB_C_API gclab_ref gclab_finish_load(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                                        gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_store_slowly(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                                    gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_store_into_old(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                                      gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_store_out_of_line(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                                         gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API __attribute__((noreturn)) void gclab_overflow_locals(void) GCLAB_NOEXCEPT;

GCLAB_INLINE bool gclab_has_room(const gclab_fast_paths* paths, size_t size) {
  return paths->top + size <= paths->limit;
}

/// Needs gclab_has_room(). It fetches what will be zeroed later: all at once, that would stall the mutator.
GCLAB_INLINE gclab_ref gclab_bump(gclab_fast_paths* paths, uint64_t header, size_t size) {
  const uintptr_t object = paths->top;
  paths->top = object + size;
  __builtin_prefetch((const void*)(object + GCLAB_ALLOCATION_PREFETCH));
  *(uint64_t*)object = header;
  return (gclab_ref)object;
}

/// The next slot of the stack of precise roots, which the caller must fill.
GCLAB_INLINE gclab_ref* gclab_claim_local(gclab_fast_paths* paths) {
  gclab_ref* const root = paths->locals;
  if (GCLAB_UNLIKELY(root == paths->locals_end)) gclab_overflow_locals();
  paths->locals = root + 1;
  return root;
}

GCLAB_INLINE uintptr_t gclab_slot(gclab_ref object, size_t index, size_t slot_size) {
  return (uintptr_t)object + GCLAB_HEADER_SIZE + slot_size * index;
}

/// Or the compiler could put off the decoding, and keep across a safepoint what no scan of the stack knows
/// for a reference.
GCLAB_INLINE gclab_ref gclab_decoded(uintptr_t address) {
  __asm__ volatile("" : "+r"(address));
  return (gclab_ref)address;
}

/// Acquire, paired with a store: whoever finds an object also finds it initialised.
GCLAB_INLINE gclab_ref gclab_load(const gclab_fast_paths* paths, gclab_ref object, size_t index) {
  // Null needs no test here. The fewer instructions between two cache misses, the more they overlap.
  if (GCLAB_LIKELY(paths->loads_plainly)) {
    const uintptr_t slot = GCLAB_LOAD(uint32_t, gclab_slot(object, index, 4), __ATOMIC_ACQUIRE);
    return gclab_decoded(slot << paths->shift);
  }
  uintptr_t value;
  if (paths->slot_size == 4) {
    value = GCLAB_LOAD(uint32_t, gclab_slot(object, index, 4), __ATOMIC_ACQUIRE);
    value = (uintptr_t)gclab_decoded(value == 0 ? 0 : paths->base + (value << paths->shift));
  } else {
    value = GCLAB_LOAD(uintptr_t, gclab_slot(object, index, 8), __ATOMIC_ACQUIRE);
  }
  if (GCLAB_UNLIKELY(value - paths->slow_loads.start < paths->slow_loads.size))
    return gclab_finish_load(paths, object, index, (gclab_ref)value);
  return (gclab_ref)value;
}

// The parts of a store. Those that write return the slot.

GCLAB_INLINE uintptr_t gclab_write_narrow(gclab_ref object, size_t index, gclab_ref value, uint32_t shift) {
  GCLAB_STORE(uint32_t, gclab_slot(object, index, 4), (uintptr_t)value >> shift, __ATOMIC_RELEASE);
  return gclab_slot(object, index, 4);
}

GCLAB_INLINE uintptr_t gclab_write_wide(gclab_ref object, size_t index, gclab_ref value) {
  GCLAB_STORE(uintptr_t, gclab_slot(object, index, 8), value, __ATOMIC_RELEASE);
  return gclab_slot(object, index, 8);
}

/// Relaxed: the line of a reachable object changes only in a pause.
GCLAB_INLINE bool gclab_is_old(const gclab_fast_paths* paths, gclab_ref object) {
  return GCLAB_LOAD(uint8_t, paths->lines + ((uintptr_t)object >> GCLAB_LOG_LINE), __ATOMIC_RELAXED) != 0;
}

/// Release, paired with precleaning: if the mark overtook the store, that could take the card, read the old
/// value and never come back. The card is not read first, so no fence is needed.
GCLAB_INLINE void gclab_dirty_card(const gclab_fast_paths* paths, uintptr_t slot) {
  GCLAB_STORE(uint8_t, paths->cards + (slot >> GCLAB_LOG_CARD), GCLAB_DIRTY_CARD, __ATOMIC_RELEASE);
}

// In the next three, `target` is no immediate. Barrier::remembers() gives the same rule.

GCLAB_INLINE void gclab_mark_card_by_address(const gclab_fast_paths* paths, uintptr_t slot,
                                             uintptr_t target) {
  if (slot < paths->holders_end && target >= paths->targets_start) gclab_dirty_card(paths, slot);
}

GCLAB_INLINE void gclab_mark_card_by_zones(const gclab_fast_paths* paths, uintptr_t slot, uintptr_t target) {
  uint8_t* const zone = (uint8_t*)(paths->zones + (slot >> GCLAB_LOG_ZONE));
  const unsigned traits = GCLAB_LOAD(uint8_t, zone, __ATOMIC_RELAXED);
  if ((traits & GCLAB_ZONE_WATCHED) == 0 || target < paths->targets_start ||
      (GCLAB_LOAD(uint8_t, paths->zones + (target >> GCLAB_LOG_ZONE), __ATOMIC_RELAXED) &
       (GCLAB_ZONE_WATCHED | GCLAB_ZONE_REMEMBERED)) == GCLAB_ZONE_WATCHED ||
      (slot ^ target) >> GCLAB_LOG_ZONE == 0 || slot >= paths->holders_end)
    return;
  // Relaxed: only pauses go by it.
  if (GCLAB_UNLIKELY(traits & GCLAB_ZONE_CLEAN))
    __atomic_fetch_and(zone, (uint8_t)~GCLAB_ZONE_CLEAN, __ATOMIC_RELAXED);
  gclab_dirty_card(paths, slot);
}

GCLAB_INLINE void gclab_mark_card(const gclab_fast_paths* paths, uintptr_t slot, uintptr_t target) {
  if (paths->zones != 0) {
    gclab_mark_card_by_zones(paths, slot, target);
  } else {
    gclab_mark_card_by_address(paths, slot, target);
  }
}

GCLAB_INLINE void gclab_store(const gclab_fast_paths* paths, gclab_ref object, size_t index,
                              gclab_ref value) {
  uintptr_t slot;
  if (GCLAB_LIKELY(paths->stores <= GCLAB_STORES_NARROW_BY_ZONES)) {  // NOLINT(bugprone-branch-clone)
    slot = gclab_write_narrow(object, index, value, paths->shift);
  } else if (GCLAB_LIKELY(paths->stores != GCLAB_STORES_GENERAL)) {
    if (GCLAB_UNLIKELY(gclab_is_old(paths, object))) {
      gclab_store_into_old(paths, object, index, value);
    } else if (GCLAB_LIKELY(paths->stores == GCLAB_STORES_NARROW_BY_LINES)) {
      gclab_write_narrow(object, index, value, paths->shift);
    } else {
      gclab_write_wide(object, index, value);
    }
    return;
  } else if ((uintptr_t)object - paths->slow_holders.start < paths->slow_holders.size) {
    gclab_store_slowly(paths, object, index, value);
    return;
  } else if (paths->slot_size == 4) {
    slot = gclab_write_narrow(object, index, value, paths->shift);
  } else {
    slot = gclab_write_wide(object, index, value);
    if (((uintptr_t)value & paths->immediate_bits) != 0) return;
  }
  gclab_mark_card(paths, slot, (uintptr_t)value);
}

// The same two for code that is compiled for `direct` paths. They are a fraction of the size, which lets the
// compiler inline the functions around them.

GCLAB_INLINE gclab_ref gclab_load_directly(gclab_ref object, size_t index) {
  return gclab_decoded(GCLAB_LOAD(uint32_t, gclab_slot(object, index, 4), __ATOMIC_ACQUIRE));
}

/// `form` is a constant, and one of the narrow ones. Any is right, and `usual_stores` is fast.
GCLAB_INLINE void gclab_store_directly(int form, const gclab_fast_paths* paths, gclab_ref object,
                                       size_t index, gclab_ref value) {
  if (GCLAB_UNLIKELY(paths->stores != form)) {
    gclab_store_out_of_line(paths, object, index, value);
  } else if (form == GCLAB_STORES_NARROW) {
    gclab_mark_card_by_address(paths, gclab_write_narrow(object, index, value, 0), (uintptr_t)value);
  } else if (form == GCLAB_STORES_NARROW_BY_ZONES) {
    gclab_mark_card_by_zones(paths, gclab_write_narrow(object, index, value, 0), (uintptr_t)value);
  } else if (GCLAB_UNLIKELY(gclab_is_old(paths, object))) {
    gclab_store_into_old(paths, object, index, value);
  } else {
    gclab_write_narrow(object, index, value, 0);
  }
}
// NOLINTEND(modernize-use-using, bugprone-macro-parentheses)
