// <gclab/gclab.h>: a gclab heap for a runtime that is written in C11. docs/guide/c.md is the tutorial. Each
// call does what its namesake in <gclab/gclab.hpp> does.
//
// A call that can fail returns NULL or false, and gclab_last_error() says why. No exception leaves the
// library.
//
// Any call that allocates, polls, blocks or collects is a *safepoint*. There, objects that no root holds may
// die, and those that no conservative root or pin holds may move.
#pragma once

// gclab_ref, gclab_load() and gclab_store(), and the description that they go by.
#include <gclab/core/mutator/fast_paths.h>

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming): it is C.

// Errors

typedef enum gclab_status {
  GCLAB_OK,
  GCLAB_REFUSED,        ///< A flag, or a request that this heap cannot honour.
  GCLAB_OUT_OF_MEMORY,  ///< The heap stays usable.
} gclab_status;

typedef struct gclab_error {
  gclab_status status;
  const char* message;  ///< Good until this thread's next failure.
} gclab_error;

/// The calling thread's last.
GCLAB_C_API gclab_error gclab_last_error(void) GCLAB_NOEXCEPT;

// Heaps. One outlives its mutators, roots and queues. Whatever destroys takes NULL too.

typedef struct gclab_heap gclab_heap;

typedef struct gclab_options {
  char* const* flags;       ///< Such as "-Xmx1g", up to a NULL, as in argv.
  char* const* plugins;     ///< Paths of shared libraries, likewise. Either list may be NULL.
  bool conservative_roots;  ///< Stacks, registers and root ranges keep what they point into.
  unsigned immediate_bits;  ///< A mask up to 7: a value that has any of its bits set is no reference.
} gclab_options;

GCLAB_C_API gclab_heap* gclab_heap_create(const gclab_options* options) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_heap_destroy(gclab_heap* heap) GCLAB_NOEXCEPT;
/// NULL after the last. The text is good until this thread's next call of this.
GCLAB_C_API const char* gclab_heap_warning(const gclab_heap* heap, size_t index) GCLAB_NOEXCEPT;

/// A kind of record in one heap: some references, and then data that no collector looks into.
typedef struct gclab_type {
  uint64_t header;
  size_t size;
  size_t data_offset;
} gclab_type;

/// The data is aligned as a C type of that size needs, up to 8 bytes.
GCLAB_C_API bool gclab_define_record(const gclab_heap* heap, gclab_type* type, uint32_t tag,
                                     size_t references, size_t data_size) GCLAB_NOEXCEPT;

// Mutators: one for each thread that touches objects.

typedef gclab_fast_paths gclab_mutator;

GCLAB_C_API gclab_mutator* gclab_attach(gclab_heap* heap) GCLAB_NOEXCEPT;
/// On its own thread. It pops the roots that are left.
GCLAB_C_API void gclab_detach(gclab_mutator* mutator) GCLAB_NOEXCEPT;
/// Around any wait. Pauses go ahead between the two, so the thread must touch neither slots nor roots.
GCLAB_C_API void gclab_block(gclab_mutator* mutator) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_unblock(gclab_mutator* mutator) GCLAB_NOEXCEPT;
/// Nothing moves between the two, and collections wait. They nest.
GCLAB_C_API void gclab_enter_critical_section(gclab_mutator* mutator) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_leave_critical_section(gclab_mutator* mutator) GCLAB_NOEXCEPT;
GCLAB_C_API bool gclab_collect(gclab_mutator* mutator, bool fully) GCLAB_NOEXCEPT;

GCLAB_C_API void gclab_poll_slowly(gclab_mutator* mutator) GCLAB_NOEXCEPT;
/// For loops that run long and do not allocate.
GCLAB_INLINE void gclab_poll(gclab_mutator* mutator) {
  if (GCLAB_UNLIKELY(GCLAB_LOAD(uint32_t, mutator->poll, __ATOMIC_RELAXED) != 0)) gclab_poll_slowly(mutator);
}

// Allocation. New objects are zeroed.

typedef enum gclab_kind { GCLAB_RECORD, GCLAB_REFERENCE_ARRAY, GCLAB_DATA_ARRAY } gclab_kind;

GCLAB_C_API gclab_ref gclab_allocate_slowly(gclab_mutator* mutator, uint64_t header) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_allocate_array_slowly(gclab_mutator* mutator, gclab_kind kind, size_t length,
                                                  size_t element_size, uint32_t tag) GCLAB_NOEXCEPT;

GCLAB_INLINE gclab_ref gclab_allocate(gclab_mutator* mutator, const gclab_type* type) {
  if (GCLAB_UNLIKELY(!gclab_has_room(mutator, type->size)))
    return gclab_allocate_slowly(mutator, type->header);
  return gclab_bump(mutator, type->header, type->size);
}

// The bits of a header here and below are those of core/object/header.hpp.
GCLAB_INLINE gclab_ref gclab_allocate_array_of(gclab_mutator* mutator, gclab_kind kind, size_t length,
                                               size_t element_size, uint32_t tag) {
  const size_t used = GCLAB_HEADER_SIZE + length * element_size;
  const size_t size = (used + mutator->object_alignment - 1) & ~(size_t)(mutator->object_alignment - 1);
  if (GCLAB_UNLIKELY((length | element_size | tag | size) > 4095 || !gclab_has_room(mutator, size)))
    return gclab_allocate_array_slowly(mutator, kind, length, element_size, tag);
  const uint64_t references = kind == GCLAB_REFERENCE_ARRAY ? length : 0;
  return gclab_bump(mutator,
                    references << 48 | size / 8 << 32 | tag << 20 | (size - used) << 12 | (uint64_t)kind << 9,
                    size);
}

/// An array's tag may be up to 4,095.
GCLAB_INLINE gclab_ref gclab_allocate_references(gclab_mutator* mutator, size_t length, uint32_t tag) {
  return gclab_allocate_array_of(mutator, GCLAB_REFERENCE_ARRAY, length, mutator->slot_size, tag);
}
GCLAB_INLINE gclab_ref gclab_allocate_array(gclab_mutator* mutator, size_t length, size_t element_size,
                                            uint32_t tag) {
  return gclab_allocate_array_of(mutator, GCLAB_DATA_ARRAY, length, element_size, tag);
}

// Objects. None of these is a safepoint.

/// `bits` has one of the heap's immediate bits set.
GCLAB_INLINE gclab_ref gclab_immediate(uintptr_t bits) { return (gclab_ref)bits; }
GCLAB_INLINE uintptr_t gclab_bits(gclab_ref value) { return (uintptr_t)value; }
GCLAB_INLINE bool gclab_is_immediate(const gclab_mutator* mutator, gclab_ref value) {
  return (gclab_bits(value) & mutator->immediate_bits) != 0;
}

GCLAB_INLINE void* gclab_data(gclab_ref record, const gclab_type* type) {
  return (char*)record + type->data_offset;
}
/// Of a data array. They are aligned to 8 bytes.
GCLAB_INLINE void* gclab_elements(gclab_ref array) { return (char*)array + GCLAB_HEADER_SIZE; }

GCLAB_C_API uint64_t gclab_header_without_hash(uint64_t header) GCLAB_NOEXCEPT;
GCLAB_INLINE uint64_t gclab_header(gclab_ref object) {
  const uint64_t header = GCLAB_LOAD(uint64_t, object, __ATOMIC_RELAXED);
  return GCLAB_UNLIKELY((header & 0xf00) == 0x100) ? gclab_header_without_hash(header) : header;
}

GCLAB_INLINE uint32_t gclab_tag(gclab_ref object) {
  const uint64_t header = gclab_header(object);
  return (uint32_t)header >> ((header & 0xe00) == 0 ? 15 : 20);
}
/// Of a data array: its length times its element's size.
GCLAB_INLINE size_t gclab_byte_count(gclab_ref array) {
  const uint64_t header = gclab_header(array);
  const size_t words = (header & 0x100) != 0 ? header >> 32 : header >> 32 & 0xffff;
  return words * 8 - GCLAB_HEADER_SIZE - (header >> 12 & 0xff);
}
/// Of a record or a reference array.
GCLAB_INLINE size_t gclab_reference_count(const gclab_mutator* mutator, gclab_ref object) {
  const uint64_t header = gclab_header(object);
  if (GCLAB_LIKELY((header & 0x100) == 0)) return header >> 48;
  return (header >> 9 & 7) == GCLAB_REFERENCE_ARRAY ? gclab_byte_count(object) / mutator->slot_size : 0;
}

GCLAB_C_API bool gclab_compare_and_swap(gclab_mutator* mutator, gclab_ref object, size_t index,
                                        gclab_ref expected, gclab_ref desired) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_copy_references(gclab_mutator* mutator, gclab_ref from, size_t first, gclab_ref to,
                                       size_t target, size_t count) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_fill_references(gclab_mutator* mutator, gclab_ref object, size_t first, size_t count,
                                       gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API uint32_t gclab_identity_hash(gclab_mutator* mutator, gclab_ref object) GCLAB_NOEXCEPT;

// Precise roots, which every collector takes.

/// A root of this mutator's, to read and write through the pointer.
GCLAB_INLINE gclab_ref* gclab_push(gclab_mutator* mutator, gclab_ref value) {
  gclab_ref* const root = gclab_claim_local(mutator);
  *root = value;
  return root;
}
/// Ends that root and all later ones, such as those that a longjmp has skipped.
GCLAB_INLINE void gclab_pop(gclab_mutator* mutator, gclab_ref* root) { mutator->locals = root; }

/// A root of any lifetime, for any mutator.
typedef struct gclab_global gclab_global;
GCLAB_C_API gclab_global* gclab_global_create(gclab_mutator* mutator, gclab_ref value) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_global_destroy(gclab_global* global) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_global_get(const gclab_global* global) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_global_set(gclab_global* global, gclab_ref value) GCLAB_NOEXCEPT;

/// Roots in the runtime's own arrays. The collector calls `list`, which hands each to gclab_visit_roots().
/// `owner` is NULL, or the one mutator that touches them.
typedef struct gclab_root_source gclab_root_source;
typedef struct gclab_visitor gclab_visitor;
GCLAB_C_API gclab_root_source* gclab_root_source_create(gclab_heap* heap, gclab_mutator* owner,
                                                        void (*list)(void* context, gclab_visitor* visitor),
                                                        void* context) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_root_source_destroy(gclab_root_source* source) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_visit_roots(gclab_visitor* visitor, gclab_ref* roots, size_t count) GCLAB_NOEXCEPT;

/// A root whose object does not move, so that any copy of the reference stays good. Some collectors refuse.
typedef struct gclab_pin gclab_pin;
GCLAB_C_API gclab_pin* gclab_pin_create(gclab_mutator* mutator, gclab_ref object) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_pin_destroy(gclab_pin* pin) GCLAB_NOEXCEPT;

// Conservative roots.

/// Memory that is scanned as a stack is, such as static variables. Only running mutators may write there.
typedef struct gclab_root_range gclab_root_range;
GCLAB_C_API gclab_root_range* gclab_root_range_create(gclab_heap* heap, const void* start,
                                                      size_t size) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_root_range_destroy(gclab_root_range* range) GCLAB_NOEXCEPT;
/// The stack that the mutator is about to run on, if the runtime switches them. A size of 0 is the thread's.
GCLAB_C_API void gclab_switch_stack(gclab_mutator* mutator, const void* start, size_t size) GCLAB_NOEXCEPT;
/// Keeps the object alive up to here, even if the compiler has kept no pointer into it.
GCLAB_INLINE void gclab_keep_alive(gclab_ref object) { __asm__ volatile("" : : "r"(object) : "memory"); }

// References that do not keep their target alive. Making one allocates, and its queue may be NULL.

typedef struct gclab_queue gclab_queue;
GCLAB_C_API gclab_queue* gclab_queue_create(gclab_heap* heap) GCLAB_NOEXCEPT;
GCLAB_C_API void gclab_queue_destroy(gclab_queue* queue) GCLAB_NOEXCEPT;
/// The next cleared reference or dead object, or NULL.
GCLAB_C_API gclab_ref gclab_queue_poll(gclab_mutator* mutator, gclab_queue* queue) GCLAB_NOEXCEPT;
/// When the object dies, it is revived and put on the queue, once.
GCLAB_C_API bool gclab_finalize(gclab_mutator* mutator, gclab_ref object, gclab_queue* queue) GCLAB_NOEXCEPT;

GCLAB_C_API gclab_ref gclab_make_soft_reference(gclab_mutator* mutator, gclab_ref target,
                                                const gclab_queue* queue) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_make_weak_reference(gclab_mutator* mutator, gclab_ref target,
                                                const gclab_queue* queue) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_make_phantom_reference(gclab_mutator* mutator, gclab_ref target,
                                                   const gclab_queue* queue) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_make_ephemeron(gclab_mutator* mutator, gclab_ref key, gclab_ref value,
                                           const gclab_queue* queue) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_referent(gclab_mutator* mutator, gclab_ref reference) GCLAB_NOEXCEPT;
GCLAB_C_API gclab_ref gclab_ephemeron_value(gclab_mutator* mutator, gclab_ref ephemeron) GCLAB_NOEXCEPT;
GCLAB_C_API bool gclab_is_cleared(gclab_mutator* mutator, gclab_ref reference) GCLAB_NOEXCEPT;

// NOLINTEND(modernize-use-using, readability-identifier-naming)
