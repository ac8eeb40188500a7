#include <gclab/core/mutator/mutator.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {

using detail::Internals;

Span MutatorPart::allocate(Collector& collector, const Allocation& request) {
  return collector.allocate(request);
}

Mutator::Mutator(Heap& heap)
    : ObjectAccess{Internals::runtime(heap).context.memory.format(), Barrier::none(), nullptr}, heap_{heap} {
  detail::Runtime& runtime = Internals::runtime(heap_);
  fast_.direct = format().mode() == ReferenceMode::kUnscaled && format().object_alignment() == kWord &&
                 !runtime.context.traits().may_filter_loads();
  runtime.mutators.attach(state_);
}

Mutator::~Mutator() { Internals::runtime(heap_).mutators.detach(state_); }

void Mutator::collect(Collection collection) {
  detail::Runtime& runtime = Internals::runtime(heap_);
  const bool full = collection == Collection::kFull;
  if (full && *runtime.flags.disable_explicit_gc) return;
  if (detail::World::Lock lock{runtime.world, &state_.safepoint}; !runtime.pauses.collect(
          lock, {full ? CollectionKind::kFull : CollectionKind::kYoung, Cause::kExplicit}))
    return;
  if (ConcurrentWork* const work = runtime.collector->concurrent_work(); full && work != nullptr) {
    const BlockingRegion waiting{*this};
    work->await_requested();
  }
}

std::uint32_t Mutator::identity_hash(Operand object) {
  const Ref target = object.get();
  GCLAB_CHECK(target, "null has no identity hash");
  const auto derived_from = [](std::uint64_t bits) {
    return std::max(static_cast<std::uint32_t>(bits * 0x9e3779b97f4a7c15 >> 32), 1U);
  };
  // An archived object may be read-only, and never moves.
  if (is_immediate(target) || Internals::runtime(heap_).context.memory.shared().contains(target.address()))
    return derived_from(target.address().bits);

  for (std::uint32_t& hash = state_.last_hash;;) {
    const Header header = header_of(target);
    if (header.has_hash()) return header.hash();
    // Marsaglia's xorshift: never zero, and no number twice in 2^32 - 1 draws.
    hash ^= hash << 13;
    hash ^= hash >> 17;
    hash ^= hash << 5;
    const Header hashed = header.with_hash(hash);
    if (!hashed.has_hash()) return derived_from(header.size().count + header.tag());
    // Release, for Header::without_hash(). It fails if another mutator came first.
    std::uint64_t bits = header.bits();
    if (atomic_header(target).compare_exchange_strong(bits, hashed.bits(), std::memory_order_release))
      return hash;
  }
}

void Mutator::switch_stack(std::span<const std::byte> stack) {
  if (detail::NativeStack* const scanned = state_.safepoint.stack())
    scanned->switch_to(Span::of(Address::of(stack.data()), Bytes{stack.size()}));
}

Ref Mutator::allocate_slowly(Header header, bool throws, bool permanent) {
  poll();
  detail::Runtime& runtime = Internals::runtime(heap_);
  const auto [memory, shortage] =
      runtime.allocator.allocate(state_, {.size = header.size(), .permanent = permanent});
  if (memory.empty()) return throws ? throw OutOfMemory{shortage} : Ref{};
  runtime.context.forced.delay(RaceWindow::kAllocation);
  publish_header(Ref::at(memory.start), header);
  return Ref::at(memory.start);
}

void Mutator::answer_poll() { Internals::runtime(heap_).mutators.answer_poll(state_); }

void CriticalSection::await_open_gate() {
  detail::Runtime& runtime = Internals::runtime(mutator_);
  detail::World::Lock lock{runtime.world, &Internals::state(mutator_).safepoint};
  runtime.pauses.gc_locker().await_open_gate(lock);
}

// Every thread that leaves its section tries. The pause finds out whether it was the last.
void CriticalSection::run_deferred_collection() {
  detail::Runtime& runtime = Internals::runtime(mutator_);
  detail::World::Lock lock{runtime.world, &Internals::state(mutator_).safepoint};
  if (const auto owed = runtime.pauses.gc_locker().owed()) runtime.pauses.collect(lock, *owed);
}

}  // namespace gclab
