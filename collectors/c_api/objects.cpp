// Objects and reference objects, for C.
#include <gclab/collectors/c_api/handles.hpp>

using namespace gclab;
using namespace gclab::c_api;

gclab_ref gclab_allocate_slowly(gclab_mutator* mutator, uint64_t header) noexcept {
  return attempt([&] { return to_c(detail::Internals::allocate(owner_of(mutator), Header{header})); });
}

gclab_ref gclab_allocate_array_slowly(gclab_mutator* mutator, gclab_kind kind, size_t length,
                                      size_t element_size, uint32_t tag) noexcept {
  return attempt([&] {
    if (tag > Header::kMaxArrayTag) throw ConfigError{"an array's tag is above the limit of 4095"};
    if (kind == GCLAB_REFERENCE_ARRAY) return to_c(owner_of(mutator).allocate_references(length, tag));
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(length, element_size, &bytes)) throw OutOfMemory{Shortage::kArraySize};
    return to_c(owner_of(mutator).allocate_array<std::byte>(bytes, tag));
  });
}

uint64_t gclab_header_without_hash(uint64_t header) noexcept { return Header{header}.without_hash().bits(); }

bool gclab_compare_and_swap(gclab_mutator* mutator, gclab_ref object, size_t index, gclab_ref expected,
                            gclab_ref desired) noexcept {
  return owner_of(mutator).compare_and_swap(from_c(object), index, from_c(expected), from_c(desired));
}

void gclab_copy_references(gclab_mutator* mutator, gclab_ref from, size_t first, gclab_ref to, size_t target,
                           size_t count) noexcept {
  owner_of(mutator).copy_references(from_c(from), first, from_c(to), target, count);
}

void gclab_fill_references(gclab_mutator* mutator, gclab_ref object, size_t first, size_t count,
                           gclab_ref value) noexcept {
  owner_of(mutator).fill_references(from_c(object), first, count, from_c(value));
}

uint32_t gclab_identity_hash(gclab_mutator* mutator, gclab_ref object) noexcept {
  return owner_of(mutator).identity_hash(from_c(object));
}

gclab_queue* gclab_queue_create(gclab_heap* heap) noexcept { return create<gclab_queue>(*heap); }

void gclab_queue_destroy(gclab_queue* queue) noexcept { delete queue; }

gclab_ref gclab_queue_poll(gclab_mutator* mutator, gclab_queue* queue) noexcept {
  return to_c(queue->poll(owner_of(mutator)));
}

bool gclab_finalize(gclab_mutator* mutator, gclab_ref object, gclab_queue* queue) noexcept {
  return attempt([&] {
    queue->finalize(owner_of(mutator), from_c(object));
    return true;
  });
}

gclab_ref gclab_make_soft_reference(gclab_mutator* mutator, gclab_ref target,
                                    const gclab_queue* queue) noexcept {
  return attempt([&] { return to_c(make_soft_reference(owner_of(mutator), from_c(target), queue)); });
}

gclab_ref gclab_make_weak_reference(gclab_mutator* mutator, gclab_ref target,
                                    const gclab_queue* queue) noexcept {
  return attempt([&] { return to_c(make_weak_reference(owner_of(mutator), from_c(target), queue)); });
}

gclab_ref gclab_make_phantom_reference(gclab_mutator* mutator, gclab_ref target,
                                       const gclab_queue* queue) noexcept {
  return attempt([&] { return to_c(make_phantom_reference(owner_of(mutator), from_c(target), queue)); });
}

gclab_ref gclab_make_ephemeron(gclab_mutator* mutator, gclab_ref key, gclab_ref value,
                               const gclab_queue* queue) noexcept {
  return attempt([&] { return to_c(make_ephemeron(owner_of(mutator), from_c(key), from_c(value), queue)); });
}

gclab_ref gclab_referent(gclab_mutator* mutator, gclab_ref reference) noexcept {
  return to_c(referent(owner_of(mutator), from_c(reference)));
}

gclab_ref gclab_ephemeron_value(gclab_mutator* mutator, gclab_ref ephemeron) noexcept {
  return to_c(ephemeron_value(owner_of(mutator), from_c(ephemeron)));
}

bool gclab_is_cleared(gclab_mutator* mutator, gclab_ref reference) noexcept {
  return is_cleared(owner_of(mutator), from_c(reference));
}
