#include <gclab/core/mutator/references.hpp>
#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/object/reference_object.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {
namespace {

using detail::Internals;

const ReferenceFormat& format_of(Mutator& mutator) {
  return Internals::runtime(mutator).context.memory.format();
}

Ref make_reference(Mutator& mutator, Kind kind, Ref target, Ref value, const ReferenceQueue* queue) {
  const Local held_target{mutator, target};
  const Local held_value{mutator, value};
  const ReferenceFormat& format = format_of(mutator);
  const Ref reference = Internals::allocate(mutator, detail::reference_header(kind, format));

  detail::Runtime& runtime = Internals::runtime(mutator);
  // First: concurrent marking reads this once it has seen a referent.
  detail::reference_data(reference, format.slot_size()) = {.queue = detail::id_of(queue),
                                                           .last_use_ms = runtime.soft_references.now_ms()};
  Internals::store(mutator, reference, detail::kReferentSlot, held_target.get());
  Internals::store(mutator, reference, detail::kValueSlot, held_target ? held_value.get() : Ref{});
  return reference;
}

Ref checked(Operand reference) {
  GCLAB_CHECK(reference.get() && reference.get().bits() % kWord.count == 0 &&
                  header_of(reference.get()).is_reference_object(),
              "the object is no reference object");
  return reference.get();
}

}  // namespace

std::uint64_t detail::id_of(const ReferenceQueue* queue) { return queue != nullptr ? queue->id_ : kNoQueue; }

ReferenceQueue::ReferenceQueue(Heap& heap)
    : tables_{Internals::runtime(heap).weak_tables}, id_{tables_.open_queue()} {}

ReferenceQueue::~ReferenceQueue() { tables_.close_queue(id_); }

// The mutator is the caller's proof that no pause is under way.
Ref ReferenceQueue::poll(Mutator& /*mutator*/) { return tables_.dequeue(id_); }

void ReferenceQueue::finalize(Mutator& mutator, Operand object) {
  if (!format_of(mutator).is_object(object.get())) return;  // It never dies.
  tables_.add_finalizable(object.get(), id_);
  detail::Mutators::part_of(Internals::state(mutator)).note_finalizable(object.get());
}

Ref make_soft_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue) {
  return make_reference(mutator, Kind::kSoft, target.get(), {}, queue);
}

Ref make_weak_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue) {
  return make_reference(mutator, Kind::kWeak, target.get(), {}, queue);
}

Ref make_phantom_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue) {
  return make_reference(mutator, Kind::kPhantom, target.get(), {}, queue);
}

Ref make_ephemeron(Mutator& mutator, Operand key, Operand value, const ReferenceQueue* queue) {
  return make_reference(mutator, Kind::kEphemeron, key.get(), value.get(), queue);
}

Ref referent(Mutator& mutator, Operand reference) {
  const Kind kind = Mutator::kind(checked(reference));
  if (kind == Kind::kSoft) {
    // Relaxed: mutators that race here all store the same time.
    std::atomic_ref{detail::reference_data(reference.get(), format_of(mutator).slot_size()).last_use_ms}
        .store(Internals::runtime(mutator).soft_references.now_ms(), std::memory_order_relaxed);
  }
  return kind == Kind::kPhantom ? Ref{}
                                : Internals::load_weakly(mutator, reference.get(), detail::kReferentSlot);
}

Ref ephemeron_value(Mutator& mutator, Operand ephemeron) {
  return Internals::load_weakly(mutator, checked(ephemeron), detail::kValueSlot);
}

bool is_cleared(Mutator& mutator, Operand reference) {
  return !format_of(mutator).read_any(checked(reference), detail::kReferentSlot) ||
         Internals::has_lapsed(mutator, reference.get());
}

}  // namespace gclab
