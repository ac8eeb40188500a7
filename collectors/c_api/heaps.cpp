// Heaps, types and mutators, for C.
#include <gclab/collectors/c_api/handles.hpp>

using namespace gclab;
using namespace gclab::c_api;

namespace {

std::vector<std::string> strings_of(char* const* list) {
  std::vector<std::string> strings;
  while (list != nullptr && *list != nullptr) strings.emplace_back(*list++);
  return strings;
}

}  // namespace

gclab_heap* gclab_heap_create(const gclab_options* options) noexcept {
  return attempt([given = options != nullptr ? *options : gclab_options{}] {
    Registry registry = builtin_collectors();
    for (const std::string& path : strings_of(given.plugins)) load_plugin(registry, path);
    HeapOptions all{strings_of(given.flags)};
    // Last, so that no user can take away what the runtime relies on.
    if (given.conservative_roots) all.flags.emplace_back("-XX:+GCConservativeRoots");
    if (given.immediate_bits != 0)
      all.flags.push_back("-XX:GCImmediateBits=" + std::to_string(given.immediate_bits));
    return create<gclab_heap>(registry, all);
  });
}

void gclab_heap_destroy(gclab_heap* heap) noexcept { delete heap; }

const char* gclab_heap_warning(const gclab_heap* heap, size_t index) noexcept {
  thread_local std::vector<std::string> warnings;
  return attempt([&] {
    warnings = heap->warnings();
    return index < warnings.size() ? warnings[index].c_str() : nullptr;
  });
}

bool gclab_define_record(const gclab_heap* heap, gclab_type* type, uint32_t tag, size_t references,
                         size_t data_size) noexcept {
  return attempt([&] {
    const Bytes alignment = std::clamp(Bytes{data_size & -data_size}, 1_B, kWord);
    const RecordType record = heap->define_record(tag, references, Bytes{data_size}, alignment);
    *type = {record.header().bits(), record.size().count, record.data_offset().count};
    return true;
  });
}

gclab_mutator* gclab_attach(gclab_heap* heap) noexcept {
  Attached* const attached = create<Attached>(*heap);
  return attached != nullptr ? &detail::Internals::fast_paths(*attached) : nullptr;
}

void gclab_detach(gclab_mutator* mutator) noexcept {
  if (mutator == nullptr) return;
  Attached& owner = owner_of(mutator);
  owner.region.reset();
  mutator->locals -= detail::Internals::state(owner).locals.slots().size();
  delete &owner;
}

void gclab_block(gclab_mutator* mutator) noexcept {
  Attached& owner = owner_of(mutator);
  GCLAB_CHECK(!owner.region, "gclab_block() is called twice");
  owner.region.emplace(owner);
}

void gclab_unblock(gclab_mutator* mutator) noexcept { owner_of(mutator).region.reset(); }

void gclab_enter_critical_section(gclab_mutator* mutator) noexcept {
  owner_of(mutator).sections.emplace_back(owner_of(mutator));
}

void gclab_leave_critical_section(gclab_mutator* mutator) noexcept {
  GCLAB_CHECK(!owner_of(mutator).sections.empty(), "no critical section is open");
  owner_of(mutator).sections.pop_back();
}

bool gclab_collect(gclab_mutator* mutator, bool fully) noexcept {
  return attempt([&] {
    owner_of(mutator).collect(fully ? Collection::kFull : Collection::kYoung);
    return true;
  });
}

void gclab_poll_slowly(gclab_mutator* mutator) noexcept { owner_of(mutator).poll(); }
