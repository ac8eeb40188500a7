#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include <gclab/bench/conformance/mirror.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab::bench::conformance {
namespace {

/// Live data up to this part of the heap must fit.
constexpr std::size_t kFairFraction = 8;

Ref make_reference_of(Kind kind, Mutator& mutator, Ref target, Ref value, const ReferenceQueue* queue) {
  if (kind == Kind::kEphemeron) return make_ephemeron(mutator, target, value, queue);
  if (kind == Kind::kPhantom) return make_phantom_reference(mutator, target, queue);
  return (kind == Kind::kSoft ? make_soft_reference : make_weak_reference)(mutator, target, queue);
}

Ref null_if_thrown(FunctionRef<Ref()> allocation) {
  try {
    return allocation();
  } catch (const OutOfMemory&) {
    return {};
  }
}

Ref allocate_permanent(Mutator& mutator, const Shape& shape, Tag tag) {
  if (shape.kind == Kind::kReferenceArray) return mutator.allocate_references(shape.slots, tag, Permanent{});
  if (shape.kind == Kind::kDataArray)
    return mutator.allocate_array<std::byte>(shape.data.count, tag, Permanent{});
  return mutator.allocate(mutator.heap().define_record(tag, shape.slots, shape.data), Permanent{});
}

Header header_for(const Heap& heap, const Shape& shape, Tag tag) {
  if (shape.kind == Kind::kRecord) return heap.define_record(tag, shape.slots, shape.data).header();
  const Bytes payload = heap.reference_size() * shape.slots + shape.data;
  return Header::array(shape.kind, tag, payload, shape.slots,
                       Header::size_for(payload, heap.sizes().object_alignment));
}

}  // namespace

Mirror::Mirror(const Stage& stage, Mutator& mutator, const SharedSlots& shared)
    : stage_{stage},
      mutator_{mutator},
      random_{stage.seed, shared.mutator},
      inspector_{mutator},
      roots_{mutator, shared},
      queue_{mutator.heap()},
      alone_{stage.test.mutators == 1} {
  compare();  // A pause may have come before this thread had roots.
}

std::size_t Mirror::scaled(std::size_t count) const {
  const double whole = static_cast<double>(count) * stage_.subject.scale;
  return std::max<std::size_t>(1, static_cast<std::size_t>(whole) / test().mutators);
}

Bytes Mirror::planned_heap() const { return std::min(test().heap, mutator_.heap().sizes().heap.maximum); }

Bytes Mirror::fair_share() const {
  // A tenth is left for the shared array, the blocked mutator and the garbage in hand.
  return planned_heap() / kFairFraction * 9 / 10 / test().mutators;
}

Object Mirror::checked(Object object) {
  if (object.id != kNull && !object) {
    if (auto mismatch = inspector_.check_immediate(object)) fail(object, std::move(*mismatch));
    return object;
  }
  if (auto mismatch = inspector_.check_shape(object.ref, node(object).header, node(object).hash)) {
    compare();  // It knows the path, if the fault is in the heap and not in a barrier.
    fail(object, std::move(*mismatch));
  }
  if (auto mismatch = inspector_.note_address(object.ref, model_[object.id]))
    fail(object, std::move(*mismatch));
  return object;
}

Object Mirror::root(std::size_t index) { return checked({roots_.get(index), model_.roots[index]}); }

void Mirror::set_root(std::size_t index, Object object) {
  roots_.set(index, object.ref);
  model_.roots[index] = object.id;
}

Object Mirror::take_fresh() {
  const Object fresh = root(kFresh);
  set_root(kFresh, {});
  return fresh;
}

void Mirror::drop_roots() {
  for (std::size_t index = 0; index < RootTable::kCount; ++index) set_root(index, {});
  prune();
}

Object Mirror::any_immediate() {
  const auto id = static_cast<Id>(1 + random_.below(kFirstObject - 1));
  return {inspector_.immediate(id), id};
}

Object Mirror::load(Object holder, std::size_t slot) {
  const Id id = node(holder).links[slot];
  if (!node(holder).is_reference()) return checked({mutator_.load(holder.ref, slot), id});
  if (node(holder).header.kind() == Kind::kPhantom) return checked({referent(mutator_, holder.ref), kNull});
  const Ref loaded = (slot == detail::kReferentSlot ? referent : ephemeron_value)(mutator_, holder.ref);
  // If it was cleared since the last comparison, the next one judges that.
  return !loaded && test().hurries ? Object{} : checked({loaded, id});
}

void Mirror::store(Object holder, std::size_t slot, Object value) {
  if (const StoreFilter& filter = inspector_.barrier().stores; value && !filter.holders.range.empty()) {
    model_[value.id].last_store = {holder.id, static_cast<std::uint32_t>(slot)};
    model_[value.id].was_heard =
        filter.passes(holder.ref, inspector_.format().slot_of(holder.ref, slot), value.ref);
  }
  random_.one_in(4) ? compare_and_swap(holder, slot, value) : mutator_.store(holder.ref, slot, value.ref);
  model_[holder.id].links[slot] = value.id;
}

void Mirror::compare_and_swap(Object holder, std::size_t slot, Object value) {
  // If it can do without a load, the slot keeps any old address for the swap to find.
  const Ref seen = inspector_.slot(holder.ref, slot);
  const Object old =
      inspector_.is_filtered(seen) ? load(holder, slot) : checked({seen, node(holder).links[slot]});
  const auto swaps = [&] { return mutator_.compare_and_swap(holder.ref, slot, old.ref, value.ref); };
  const bool is_same = old.id == value.id || old.ref == value.ref;  // Two immediates may be one word.
  if (!swaps() || swaps() != is_same)
    fail(holder, {"a compare-and-swap went wrong", fmt::format("one swap in slot {}", slot), "none, or two"});
}

/// Gives what it overwrites. It plays two mutators: one has read the slot, and takes the slow path only after
/// the other's store.
Object Mirror::exchange(Place place, Object value) {
  const Address slot = inspector_.format().slot_of(place.holder.ref, place.slot);
  Object old{inspector_.format().read_any(place.holder.ref, place.slot),
             node(place.holder).links[place.slot]};
  const bool is_slow = inspector_.is_filtered(old.ref);
  if (!is_slow) checked(old);  // While the heap still has the path to it.
  store(place.holder, place.slot, value);
  if (!is_slow) return old;
  old.ref = detail::Mutators::part_of(detail::Internals::state(mutator_)).after_load(slot, old.ref);
  if (inspector_.format().read_any(place.holder.ref, place.slot) == value.ref) return checked(old);
  fail(place.holder, {"the load barrier has undone a store: it must heal a slot by compare-and-swap",
                      fmt::format("{} in slot {}", model_.describe(value.id), place.slot),
                      "what after_load() put there for a load from before the store"});
}

void Mirror::swap(Place one, Place other) {
  store(one.holder, one.slot, exchange(other, load(one.holder, one.slot)));
}

void Mirror::copy(Place from, Place to, std::size_t count) {
  mutator_.copy_references(from.holder.ref, from.slot, to.holder.ref, to.slot, count);
  std::memmove(model_[to.holder.id].links.data() + to.slot, node(from.holder).links.data() + from.slot,
               count * sizeof(Id));
}

void Mirror::fill(Place first, std::size_t count, Object value) {
  mutator_.fill_references(first.holder.ref, first.slot, count, value.ref);
  std::fill_n(model_[first.holder.id].links.data() + first.slot, count, value.id);
}

void Mirror::trespass() {
  Ref object = roots_.shared().array.get();
  // One draw, so that what the others do does not change this mutator's later choices.
  for (std::uint64_t turns = random_.next(); object && !mutator_.is_immediate(object) && turns != 0;
       turns >>= 8) {
    if (auto obstacle = inspector_.obstacle_at(object))
      fail({{"a load gave no object", "an object", *obstacle}, "another mutator's", object.address()});
    if (header_of(object).is_reference_object() || mutator_.reference_count(object) == 0) break;
    object = mutator_.load(object, turns % mutator_.reference_count(object));
  }
}

void Mirror::rewrite(Object object) {
  Node& written = model_[object.id];
  // The new data would hide a fault in the old.
  if (written.pattern != 0 && inspector_.check_data(object.ref, written)) compare();
  written.pattern = random_.next();
  inspector_.write_data(object.ref, written);
}

void Mirror::take_hash(Object object) { model_[object.id].hash = mutator_.identity_hash(object.ref); }

void Mirror::await_on_queue(Object object) {
  take_hash(object);
  model_[object.id].awaited = true;
  model_.awaited[node(object).hash] = object.id;
}

void Mirror::finalize(Object object) {
  if (node(object).awaited || node(object).is_reference()) return;
  await_on_queue(object);
  queue_.finalize(mutator_, object.ref);
}

/// By either of the two ways to hear that there is no room.
Ref Mirror::allocate(const Shape& shape, Tag tag) {
  const bool throws = random_.one_in(2);
  const bool permanent = test().permanent && random_.one_in(8);
  if (permanent) return allocate_permanent(mutator_, shape, tag);
  if (shape.kind == Kind::kReferenceArray) {
    return throws ? mutator_.allocate_references(shape.slots, tag)
                  : mutator_.try_allocate_references(shape.slots, tag);
  }
  if (shape.kind == Kind::kDataArray) {
    return throws ? mutator_.allocate_array<std::byte>(shape.data.count, tag)
                  : mutator_.try_allocate_array<std::byte>(shape.data.count, tag);
  }
  const RecordType type = mutator_.heap().define_record(tag, shape.slots, shape.data);
  return throws ? mutator_.allocate(type) : mutator_.try_allocate(type);
}

Ref Mirror::allocate_checked(const Shape& shape) {
  // An array of references has no data to be known by, so the tag stands in. With every tag, a long run would
  // fill the table of hashed layouts.
  const auto tag = static_cast<Tag>(15 * random_.below(Header::kMaxArrayTag / 15 + 1));
  const Header header = header_for(mutator_.heap(), shape, tag);
  const Ref object = request(header.size(), [&] { return allocate(shape, tag); });
  if (!object) return {};
  std::optional<Mismatch> mismatch = inspector_.check_shape(object, header);
  if (!mismatch) mismatch = inspector_.check_zeroed(object);
  // Unless objects move meanwhile, it takes a pause to free what the last comparison met.
  const auto next = std::ranges::upper_bound(model_.extents, object.address(), {}, &Span::end);
  if (next != model_.extents.end() && next->start < object.address() + header.size() && !saw_pause() &&
      stage_.subject.traits.moves != Moves::kConcurrently) {
    cause_ =
        fmt::format("an allocation at {:#x} gave memory that a live object occupies, from {:#x} to {:#x}",
                    object.address().bits, next->start.bits, next->end.bits);
    compare();  // It knows the victim and its path.
    mismatch = {"an allocation gave bad memory", "free memory", "an object's"};
  }
  if (mismatch) fail({*mismatch, "a new " + describe(header), object.address()});
  return object;
}

Object Mirror::add_fresh(Ref ref, std::size_t slots) {
  const Object object{ref, model_.add(header_of(ref), slots)};
  set_root(kFresh, object);
  stage_.witness.progress.objects.add();
  return object;
}

bool Mirror::create(const Shape& shape) {
  const Ref ref = allocate_checked(shape);
  if (!ref) return false;
  rewrite(checked(add_fresh(ref, shape.slots)));
  after_safepoint();
  return true;
}

bool Mirror::create_reference(Kind kind, std::size_t target, std::size_t value, bool queued) {
  const Object key = root(target);
  const Object held = key && kind == Kind::kEphemeron ? root(value) : Object{};
  const Bytes size = Header::size_for(32_B, mutator_.heap().sizes().object_alignment);
  const Ref ref = request(
      size, [&] { return make_reference_of(kind, mutator_, key.ref, held.ref, queued ? &queue_ : nullptr); });
  if (!ref) return false;
  const Object reference = add_fresh(ref, detail::kReferenceObjectSlots);
  model_[reference.id].links = {key.id, held.id};
  if (queued && key) await_on_queue(reference);
  after_safepoint();
  return true;
}

bool Mirror::churn(Bytes amount) {
  constexpr int kJunk = 0xdb;
  // It would never be handed out again, so it could overwrite nothing.
  if (!reclaims()) amount = std::min(amount, 256_B);
  for (Bytes made; made < amount;) {
    const Bytes data{random_.below(random_.one_in(4) ? 4096 : 256)};
    const Ref garbage = allocate_checked({.kind = Kind::kDataArray, .data = data});
    if (!garbage) return false;
    std::memset(payload_of(garbage).as<void>(), kJunk, data.count);
    made += Mutator::size(garbage);
    after_safepoint();
  }
  return true;
}

void Mirror::expect_refusal(Kind kind, std::size_t length) {
  const bool has_slots = kind == Kind::kReferenceArray;
  const Shape shape{kind, has_slots ? length : 0, {has_slots ? 0 : length}};
  if (const Ref array = null_if_thrown([&] { return allocate(shape, 0); })) {
    fail({{"an array larger than the heap was granted", "out of memory", "an object"},
          fmt::format("{} {}", length, has_slots ? "references" : "bytes"),
          array.address()});
  }
  compare();
}

/// Null if it is rightly refused. A collector that never reclaims is asked for at most half of its heap.
Ref Mirror::request(Bytes size, FunctionRef<Ref()> allocation) {
  if (!reclaims() && spent_ + size > mutator_.heap().sizes().heap.maximum / 2 / roots_.shared().mutators)
    return {};
  spent_ += size;
  const Ref object = null_if_thrown(allocation);
  if (!object) accept_lack_of_room(size);
  return object;
}

void Mirror::accept_lack_of_room(Bytes size) {
  // Before the comparison prunes: what the last pause cleared or finalized may have been in its way.
  const Bytes live = discounts_soft_data_ ? 0_B : held();
  const std::size_t objects = discounts_soft_data_ ? 0 : model_.objects();
  compare();
  if (critical_depth_ > 0 || (!alone_ && (test().critical_sections || test().overfills))) return;
  if (live + size > fair_share()) return;
  // Where nothing moves, the live objects, other mutators' too, may cut the free room into as many pieces.
  if (reclaims() && size > 256_B && (!alone_ || size * (objects + 1) > planned_heap() / 2)) return;
  fail({{"the heap ran out of memory too early",
         fmt::format("room for {} bytes, since this mutator holds at most {} in a heap of {}", size.count,
                     live.count, mutator_.heap().sizes().heap.maximum.count),
         "out of memory"}});
}

void Mirror::collect(Collection collection) {
  mutator_.collect(collection);
  const bool may_be_put_off = critical_depth_ > 0 || (!alone_ && test().critical_sections);
  // A stale word on the stack may keep anything alive.
  const bool is_thorough = collection == Collection::kFull && reclaims() && stage_.collects_fully &&
                           !may_be_put_off && !stage_.scans_stacks;
  compare(is_thorough ? Deaths::kAll : Deaths::kNone);
}

void Mirror::in_critical_section(FunctionRef<void()> body) {
  {
    const CriticalSection section{mutator_};
    ++critical_depth_;
    after_safepoint();
    std::vector<Ref> before(RootTable::kCount);
    for (std::size_t index = kFirstFreeRoot; index < before.size(); ++index) before[index] = root(index).ref;
    body();
    for (std::size_t index = kFirstFreeRoot; index < before.size(); ++index) {
      const Object now = root(index);
      if (now.ref == before[index]) continue;
      fail(now, {"an object moved in a critical section",
                 fmt::format("still at {:#x}", before[index].address().bits), "moved"});
    }
    --critical_depth_;
  }
  after_safepoint();
}

void Mirror::block(FunctionRef<void()> wait) {
  {
    const BlockingRegion region{mutator_};
    wait();
  }
  after_safepoint();
}

void Mirror::after_safepoint() {
  stage_.witness.progress.heartbeat.add();
  if (saw_pause() && !test().hurries) compare();
}

void Mirror::compare(Deaths due) {
  if (saw_pause()) spent_ += kFixedTlabSize;
  pauses_compared_ = inspector_.pauses();
  Progress& progress = stage_.witness.progress;
  try {
    if (const Object revived =
            conformance::compare({mutator_, inspector_, roots_, queue_, model_, progress.heartbeat}, due))
      set_root(kRevived, revived);
  } catch (const Fault& fault) {
    fail(fault);
  }
  prune();
  progress.comparisons.add();
  progress.heartbeat.add();
}

void Mirror::fail(Object object, Mismatch mismatch) const {
  fail({std::move(mismatch), model_.describe(object.id), object.ref.address()});
}

void Mirror::fail(const Fault& fault) const {
  std::string text = fault.mismatch.problem;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("\n{:<10}{}", label, value);
  };
  add("object:", fault.object + (fault.address ? fmt::format(" at {:#x}", fault.address.bits) : ""));
  add("expected:", fault.mismatch.expected);
  add("found:", fault.mismatch.found);
  for (const std::string& step : fault.path) add(&step == fault.path.data() ? "path:" : "", step);
  add("cause:", cause_);
  add("store:", fault.store);
  add("when:", fmt::format("on mutator {}, after {} collections", roots_.shared().mutator,
                           stage_.witness.progress.collections.total()));
  stage_.witness.fail(text);
}

}  // namespace gclab::bench::conformance
