#include <fmt/format.h>

#include <gclab/bench/recording/playback/player.hpp>
#include <gclab/bench/run/java_arrays.hpp>
#include <gclab/core/flags/runtime_flags.hpp>

namespace gclab::bench::recording {
namespace {

/// In a heap that is verified, and so not timed, the whole graph is checked after this many snapshots.
constexpr std::uint64_t kSnapshotsPerCheck = 16;

bool is_verified(const Heap& heap) {
  const auto& flags = heap.flags().get<detail::RuntimeFlags>();
  return *flags.verify_before_gc || *flags.verify_after_gc;
}

}  // namespace

Player::Player(Heap& heap, const Recording& recording)
    : recording_{recording},
      is_verified_{is_verified(heap)},
      roots_{heap, [this](RootSource::Visitor visit) { visit(registers_); }},
      finalizable_{heap} {
  // Arrays take the low tags, which alone fit their headers. Shapes past the last tag share 0.
  Tag arrays = 0;
  Tag records = Header::kMaxArrayTag;
  for (const auto& [layout, name] : recording.shapes()) {
    Tag& last = layout.is_array() ? arrays : records;
    const Tag tag = last < (layout.is_array() ? Header::kMaxArrayTag : Header::kMaxTag) ? ++last : 0;
    if (tag != 0) heap.name_tag(tag, name);
    moulds_.push_back({layout.form, tag, layout.data,
                       heap.define_record(tag, layout.references, Bytes{sizeof(Identity) + layout.data})});
  }
}

void Player::play(Mutator& mutator, std::optional<Bytes> until) {
  registers_.clear();
  snapshots_ = last_stamp_ = 0;
  trail_ = 0;
  recorded_ = {};
  for (std::size_t block = 0; block < recording_.block_count(); ++block) {
    block_ = block;
    if (!play_block(mutator, recording_.read(block, buffer_), until ? until->count : ~std::uint64_t{0}))
      return;
  }
}

[[gnu::always_inline]] inline Ref Player::allocate(Mutator& mutator, const Mould& mould,
                                                   ScriptDecoder& script, const Identities& identities) {
  if (mould.form == Form::kRecord) return mutator.allocate(mould.record);
  if (mould.form == Form::kDataArray)
    return java::new_array<std::byte>(mutator, std::size_t{script.number()} * mould.element_size, mould.tag);
  if (mould.form == Form::kReferenceArray)
    return mutator.allocate_references(script.number() + identities.spare_slots(), mould.tag);
  const Local object{mutator, mutator.allocate(mould.record)};
  finalizable_.finalize(mutator, object);
  return object.get();
}

Ref Player::allocate_old(Mutator& mutator, const Mould& mould, std::size_t length) {
  if (mould.form == Form::kDataArray)
    return mutator.allocate_array<std::byte>(length * mould.element_size + java::kArrayPadding.count,
                                             mould.tag, Permanent{});
  if (mould.form == Form::kReferenceArray)
    return mutator.allocate_references(length + java::spare_slots(mutator.heap()), mould.tag, Permanent{});
  return mutator.allocate(mould.record, Permanent{});
}

inline void Player::keep(Ref object, const Mould& mould, std::uint32_t target, const Identities& identities) {
  if (mould.form != Form::kReferenceArray) identities.stamp(object, last_stamp_ = next_stamp(last_stamp_));
  write(target, object);
}

/// False if it has stopped at a snapshot.
bool Player::play_block(Mutator& mutator, ScriptDecoder script, std::uint64_t until) {
  const Identities identities{mutator};
  for (;;) {
    const std::uint32_t code = script.number();
    if (code >= static_cast<std::uint32_t>(Operation::kAllocate)) [[likely]] {
      const Mould& mould = mould_of((code - static_cast<std::uint32_t>(Operation::kAllocate)) / 2);
      const Ref object = allocate(mutator, mould, script, identities);
      if (code % 2 != 0) keep(object, mould, script.target(), identities);
      continue;
    }
    switch (const Operation operation{code}; operation) {
      case Operation::kEndOfBlock:
        return true;
      case Operation::kAllocateOld: {
        const Mould& mould = mould_of(script.number());
        const Ref object = allocate_old(mutator, mould, script.number());
        keep(object, mould, script.target(), identities);
        break;
      }
      case Operation::kLoad: {
        mutator.poll();
        const Ref holder = read(script.source());
        const std::uint32_t slot = script.slot();
        require_slot(mutator, holder, slot);
        const Ref value = mutator.load(holder, slot);
        const Identity identity = identities.of(value);
        if (identity == 0) fail("a slot has lost its object");
        trail_ = stir(trail_, identity);
        write(script.target(), value);
        break;
      }
      case Operation::kPeek: {
        const Ref holder = read(script.source());
        const std::uint32_t slot = script.slot();
        peek(mutator, holder, slot, script.target());
        break;
      }
      case Operation::kStore:
      case Operation::kErase: {
        mutator.poll();
        const Ref holder = read(script.source());
        const std::uint32_t slot = script.slot();
        const Ref value = operation == Operation::kStore ? read(script.source()) : Ref{};
        if (!holder) break;
        require_slot(mutator, holder, slot);
        mutator.store(holder, slot, value);
        break;
      }
      case Operation::kRefer: {
        const std::uint32_t holder = script.source();
        const std::uint32_t strength = script.number();
        refer(mutator, holder, strength, script.source());
        break;
      }
      case Operation::kMove: {
        const Ref value = read(script.source());
        write(script.target(), value);
        break;
      }
      case Operation::kClear:
        write(script.source(), {});
        break;
      case Operation::kThread:
        script.number();
        break;
      case Operation::kCollect:
        mutator.collect(Collection::kFull);
        break;
      case Operation::kSnapshot: {
        const std::uint32_t roots = script.number();
        recorded_ = {script.wide_number(), script.wide_number(), script.wide_number()};
        pass_snapshot(mutator, roots);
        if (recorded_.allocated >= until) return false;
        break;
      }
      default:
        refuse("an operation is unknown");
    }
  }
}

void Player::peek(Mutator& mutator, Ref holder, std::uint32_t slot, std::uint32_t target) {
  if (!holder) return write(target, {});
  require_slot(mutator, holder, slot);
  Ref value = mutator.load(holder, slot);
  if (value && is_reference_object(value)) value = referent(mutator, value);
  if (value) Identities{mutator}.doubt(value);
  write(target, value);
}

void Player::refer(Mutator& mutator, std::uint32_t holder, std::uint32_t strength, std::uint32_t value) {
  if (!read(holder)) return;
  require_slot(mutator, read(holder), 0);
  // A final reference is weak here: `finalizable_` gives its target the further life.
  const auto make = strength == static_cast<std::uint32_t>(Strength::kSoft)      ? make_soft_reference
                    : strength == static_cast<std::uint32_t>(Strength::kPhantom) ? make_phantom_reference
                                                                                 : make_weak_reference;
  const Local target{mutator, read(value)};
  const Ref reference = target ? make(mutator, target, nullptr) : Ref{};
  mutator.store(read(holder), 0, reference);
}

void Player::pass_snapshot(Mutator& mutator, std::uint32_t roots) {
  if (roots > registers_.size()) refuse("a root is missing");
  registers_.resize(roots);
  while (finalizable_.poll(mutator)) continue;
  ++snapshots_;
  if (trail_ != recorded_.trail) fail("a load has given another object");
  if (is_verified_ && snapshots_ % kSnapshotsPerCheck == 0) check_graph(mutator);
}

std::uint64_t Player::check_graph(Mutator& mutator) const {
  if (Identities{mutator}.digest(registers_) != recorded_.digest) fail("the graph's checksum is wrong");
  return stir(recorded_.trail, recorded_.digest);
}

void Player::add_register(std::uint32_t number) {
  if (number > registers_.size()) refuse("a register is out of order");
  registers_.emplace_back();
}

void Player::refuse(std::string_view cause) const {
  throw ConfigError{fmt::format("{}: offset {}: {}; the recording is damaged, so record it again",
                                recording_.path(), recording_.offset_of(block_), cause)};
}

void Player::fail(std::string_view cause) const {
  throw GraphDiffers{fmt::format(
      "{}: snapshot {}: {}; the heap no longer holds the recorded graph, and -XX:+VerifyAfterGC may say why",
      recording_.path(), snapshots_, cause)};
}

}  // namespace gclab::bench::recording
