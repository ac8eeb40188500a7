// Roots of every kind, for C.
#include <gclab/collectors/c_api/handles.hpp>

using namespace gclab;
using namespace gclab::c_api;

gclab_global* gclab_global_create(gclab_mutator* mutator, gclab_ref value) noexcept {
  return create<gclab_global>(owner_of(mutator), from_c(value));
}

void gclab_global_destroy(gclab_global* global) noexcept { delete global; }

gclab_ref gclab_global_get(const gclab_global* global) noexcept { return to_c(global->get()); }

void gclab_global_set(gclab_global* global, gclab_ref value) noexcept { global->set(from_c(value)); }

gclab_root_source* gclab_root_source_create(gclab_heap* heap, gclab_mutator* owner,
                                            void (*list)(void*, gclab_visitor*), void* context) noexcept {
  const auto list_to = [=](RootSource::Visitor visit) {
    gclab_visitor visitor{visit};
    list(context, &visitor);
  };
  return owner != nullptr ? create<gclab_root_source>(owner_of(owner), list_to)
                          : create<gclab_root_source>(*heap, list_to);
}

void gclab_root_source_destroy(gclab_root_source* source) noexcept { delete source; }

void gclab_visit_roots(gclab_visitor* visitor, gclab_ref* roots, size_t count) noexcept {
  visitor->visit({Address::of(roots).as<Ref>(), count});
}

gclab_pin* gclab_pin_create(gclab_mutator* mutator, gclab_ref object) noexcept {
  return create<gclab_pin>(owner_of(mutator), from_c(object));
}

void gclab_pin_destroy(gclab_pin* pin) noexcept { delete pin; }

gclab_root_range* gclab_root_range_create(gclab_heap* heap, const void* start, size_t size) noexcept {
  return create<gclab_root_range>(*heap, std::span{static_cast<const std::byte*>(start), size});
}

void gclab_root_range_destroy(gclab_root_range* range) noexcept { delete range; }

void gclab_switch_stack(gclab_mutator* mutator, const void* start, size_t size) noexcept {
  owner_of(mutator).switch_stack({static_cast<const std::byte*>(start), size});
}
