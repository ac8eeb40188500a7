#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/mutator.hpp>

namespace gclab {

using detail::Internals;

Mutator::Mutator(Heap& heap)
    : ObjectAccess{Internals::runtime(heap).context().memory.format(), Barrier::none()}, heap_{heap} {
  state_.access = this;
  Internals::runtime(heap_).attach(state_);
}

Mutator::~Mutator() { Internals::runtime(heap_).detach(state_); }

void Mutator::collect(Collection collection) {
  Internals::runtime(heap_).collect_explicitly(state_, collection);
}

bool Mutator::execute(VmOperation& operation) {
  return Internals::runtime(heap_).execute(&state_, operation);
}

std::uint32_t Mutator::identity_hash(Operand object) {
  return Internals::runtime(heap_).weak_tables().identity_hash(object.get());
}

Ref Mutator::allocate_slowly(Header header, bool throws, bool permanent) {
  poll();
  detail::Runtime& runtime = Internals::runtime(heap_);
  const auto [memory, shortage] = runtime.allocate(state_, {.size = header.size(), .permanent = permanent});
  if (memory.empty()) return throws ? throw OutOfMemory{shortage} : Ref{};
  runtime.context().forced.delay(RaceWindow::kAllocation);
  publish_header(Ref::at(memory.start), header);
  return Ref::at(memory.start);
}

void Mutator::yield_to_pause() { const BlockingRegion stopped{*this}; }

void CriticalSection::await_open_gate() {
  Internals::runtime(mutator_).await_open_gate(Internals::state(mutator_));
}

void CriticalSection::run_deferred_collection() {
  Internals::runtime(mutator_).run_deferred_collection(Internals::state(mutator_));
}

}  // namespace gclab
