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
  switch (kind) {
    case Kind::kSoft:
      return make_soft_reference(mutator, target, queue);
    case Kind::kWeak:
      return make_weak_reference(mutator, target, queue);
    case Kind::kPhantom:
      return make_phantom_reference(mutator, target, queue);
    default:
      return make_ephemeron(mutator, target, value, queue);
  }
}

template <class Allocate>
Ref null_if_thrown(Allocate allocate) {
  try {
    return allocate();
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
  const double whole = static_cast<double>(count) * stage_.scale;
  return std::max<std::size_t>(1, static_cast<std::size_t>(whole) / stage_.test.mutators);
}

Bytes Mirror::planned_heap() const {
  return std::min(stage_.test.heap, mutator_.heap().sizes().heap.maximum);
}

Bytes Mirror::fair_share() const {
  // A tenth is left for the shared array, the blocked mutator and the garbage in hand.
  return planned_heap() / kFairFraction * 9 / 10 / stage_.test.mutators;
}

Object Mirror::checked(Object object) {
  if (auto mismatch = inspector_.check_shape(object.ref, node(object).header)) {
    compare();  // It should fail too, and knows the path.
    fail({"a reference does not lead to its object", model_.describe(object.id), object.ref.address(),
          std::move(*mismatch)});
  }
  return object;
}

Object Mirror::root(std::size_t index) { return checked({roots_.get(index), model_.roots[index]}); }

void Mirror::set_root(std::size_t index, Object object) {
  roots_.set(index, object.ref);
  model_.roots[index] = object.id;
}

void Mirror::drop_roots() {
  for (std::size_t index = 0; index < RootTable::kCount; ++index) set_root(index, {});
  prune();
}

Object Mirror::load(Object holder, std::size_t slot) {
  const Id id = node(holder).links[slot];
  if (!node(holder).is_reference()) return checked({mutator_.load(holder.ref, slot), id});
  if (node(holder).header.kind() == Kind::kPhantom) return checked({referent(mutator_, holder.ref), kNull});
  const bool wants_target = slot == detail::kReferentSlot;
  return checked({wants_target ? referent(mutator_, holder.ref) : ephemeron_value(mutator_, holder.ref), id});
}

void Mirror::store(Object holder, std::size_t slot, Object value) {
  mutator_.store(holder.ref, slot, value.ref);
  model_[holder.id].links[slot] = value.id;
}

void Mirror::rewrite(Object object) {
  Node& written = model_[object.id];
  // The new data would hide a fault in the old.
  if (written.pattern != 0 && inspector_.check_data(mutator_.bytes(object.ref), written.pattern)) compare();
  written.pattern = random_.next();
  inspector_.write_data(mutator_.bytes(object.ref), written.pattern);
}

void Mirror::take_hash(Object object) {
  if (node(object).hash != 0) return;
  const std::uint32_t hash = mutator_.identity_hash(object.ref);
  // The library gives no number twice, so this one was left in its table by a dead object.
  if (!hashes_.insert(hash).second) {
    fail({"an object has inherited an identity hash",
          model_.describe(object.id),
          object.ref.address(),
          {"a new hash", fmt::format("{:#x}, which an earlier object had", hash)}});
  }
  model_[object.id].hash = hash;
}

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

Header Mirror::header_for(const Shape& shape, Tag tag) const {
  const Heap& heap = mutator_.heap();
  if (shape.kind == Kind::kRecord) return heap.define_record(tag, shape.slots, shape.data).header();
  const Bytes payload = heap.reference_size() * shape.slots + shape.data;
  return Header::array(shape.kind, tag, payload, shape.slots,
                       Header::size_for(payload, heap.sizes().object_alignment));
}

/// By either of the two ways to hear that there is no room.
Ref Mirror::allocate(const Shape& shape, Tag tag) {
  const bool throws = random_.one_in(2);
  const bool permanent = stage_.test.permanent && random_.one_in(8);
  return null_if_thrown([&] {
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
  });
}

Ref Mirror::allocate_checked(const Shape& shape) {
  // An array of references has no data to be known by, so the tag stands in.
  const auto tag = static_cast<Tag>(random_.below(Header::kMaxArrayTag + 1));
  const Header header = header_for(shape, tag);
  if (!may_spend(header.size())) return {};
  const Ref object = allocate(shape, tag);
  if (!object) {
    accept_lack_of_room(header.size());
    return {};
  }
  std::optional<Mismatch> mismatch = inspector_.check_shape(object, header);
  if (!mismatch) mismatch = inspector_.check_zeroed(object);
  if (mismatch) fail({"an allocation gave bad memory", describe(header), object.address(), *mismatch});
  return object;
}

bool Mirror::create(const Shape& shape) {
  const Ref ref = allocate_checked(shape);
  if (!ref) return false;
  const Object object{ref, model_.add(header_of(ref), shape.slots)};
  rewrite(object);
  set_root(kFresh, object);
  stage_.witness.progress.objects.add();
  after_safepoint();
  return true;
}

bool Mirror::create_reference(Kind kind, std::size_t target, std::size_t value, bool queued) {
  const Object key = root(target);
  const Object held = key && kind == Kind::kEphemeron ? root(value) : Object{};
  const Bytes size = Header::size_for(32_B, mutator_.heap().sizes().object_alignment);
  if (!may_spend(size)) return false;
  const Ref ref = null_if_thrown(
      [&] { return make_reference_of(kind, mutator_, key.ref, held.ref, queued ? &queue_ : nullptr); });
  if (!ref) {
    accept_lack_of_room(size);
    return false;
  }
  const Object reference{ref, model_.add(header_of(ref), detail::kReferenceObjectSlots)};
  model_[reference.id].links = {key.id, held.id};
  if (queued && key) await_on_queue(reference);
  set_root(kFresh, reference);
  stage_.witness.progress.objects.add();
  after_safepoint();
  return true;
}

bool Mirror::churn(Bytes amount) {
  constexpr int kJunk = 0xdb;
  // It would never be handed out again, so it could overwrite nothing.
  if (!stage_.reclaims) amount = std::min(amount, 256_B);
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
  if (const Ref array = allocate({kind, has_slots ? length : 0, {has_slots ? 0 : length}}, 0)) {
    fail({"an array larger than the heap was granted",
          fmt::format("{} {}", length, has_slots ? "references" : "bytes"),
          array.address(),
          {"out of memory", "an object"}});
  }
  compare();
}

/// A collector that never reclaims is asked for at most half of its heap.
bool Mirror::may_spend(Bytes size) {
  if (stage_.reclaims) return true;
  if (spent_ + size > mutator_.heap().sizes().heap.maximum / 2 / roots_.shared().mutators) return false;
  spent_ += size;
  return true;
}

void Mirror::accept_lack_of_room(Bytes size) {
  const Case& test = stage_.test;
  // Before the comparison prunes: what the last pause cleared or finalized may have been in its way.
  const Bytes live = discounts_soft_data_ ? 0_B : held();
  const std::size_t objects = discounts_soft_data_ ? 0 : model_.objects();
  compare();
  if (critical_depth_ > 0 || (!alone_ && (test.critical_sections || test.overfills))) return;
  if (live + size > fair_share()) return;
  // Where nothing moves, the live objects may cut the free room into as many pieces.
  if (stage_.reclaims && size > 256_B && size * (objects + 1) * test.mutators > planned_heap() / 2) return;
  fail({.problem = "the heap ran out of memory too early",
        .mismatch = {fmt::format("room for {} bytes, since this mutator holds at most {} in a heap of {}",
                                 size.count, live.count, mutator_.heap().sizes().heap.maximum.count),
                     "out of memory"}});
}

void Mirror::collect(Collection collection) {
  mutator_.collect(collection);
  const bool may_be_put_off = critical_depth_ > 0 || (!alone_ && stage_.test.critical_sections);
  const bool is_thorough =
      collection == Collection::kFull && stage_.reclaims && stage_.collects_fully && !may_be_put_off;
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
      fail({"an object moved in a critical section",
            model_.describe(now.id),
            now.ref.address(),
            {fmt::format("still at {:#x}", before[index].address().bits), "moved"},
            {roots_.name(index) + " -> " + model_.describe(now.id)}});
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
  if (roots_.saw_pause() && !stage_.test.hurries) compare();
}

void Mirror::compare(Deaths due) {
  if (roots_.saw_pause()) spent_ += kFixedTlabSize;
  roots_.forget_pauses();
  Progress& progress = stage_.witness.progress;
  const Findings findings =
      conformance::compare({mutator_, inspector_, roots_, queue_, model_, progress.heartbeat}, due);
  if (findings.fault) fail(*findings.fault);
  if (findings.revived) set_root(kRevived, findings.revived);
  prune();
  progress.comparisons.add();
  progress.heartbeat.add();
}

void Mirror::fail(const Fault& fault) const {
  stage_.witness.fail(fmt::format("{}\n{:<10}on mutator {}, after {} collections", text_of(fault), "when:",
                                  roots_.shared().mutator, stage_.witness.progress.collections.get()));
}

}  // namespace gclab::bench::conformance
