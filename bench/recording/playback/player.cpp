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
    : recording_{recording}, identities_{heap}, is_verified_{is_verified(heap)}, finalizable_{heap} {
  // Arrays take the low tags, which alone fit their headers. Shapes past the last tag share 0.
  Tag arrays = 0;
  Tag records = Header::kMaxArrayTag;
  for (const auto& [layout, name] : recording.shapes()) {
    Tag& last = layout.is_array() ? arrays : records;
    const Tag tag = last < (layout.is_array() ? Header::kMaxArrayTag : Header::kMaxTag) ? ++last : 0;
    if (tag != 0) heap.name_tag(tag, name);
    moulds_.push_back({layout.form, tag, layout.data, layout.references,
                       heap.define_record(tag, layout.references, Bytes{sizeof(Identity) + layout.data})});
  }
}

/// While it plays, the registers may be many, and are its mutator's own. Another mutator checks them later.
struct Player::RegisterLease {
  RegisterLease(Player& lender, Mutator& owner) : player{lender}, heap{owner.heap()} { hand_to(owner); }
  RegisterLease(const RegisterLease&) = delete;
  RegisterLease& operator=(const RegisterLease&) = delete;
  ~RegisterLease() { hand_to(heap); }

  void hand_to(auto& holder) {
    player.roots_.emplace(holder,
                          [&registers = player.registers_](RootSource::Visitor visit) { visit(registers); });
  }

  Player& player;
  Heap& heap;
};

void Player::play(Mutator& mutator, std::optional<Bytes> until) {
  const RegisterLease lease{*this, mutator};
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

template <class... Placement>
[[gnu::always_inline]] inline Ref Player::allocate(Mutator& mutator, const Mould& mould, std::size_t length,
                                                   Placement... where) {
  if (mould.form == Form::kRecord) return mutator.allocate(mould.record, where...);
  if (mould.form == Form::kDataArray) {
    const std::size_t bytes = length * mould.element_size + java::kArrayPadding.count;
    return mutator.allocate_array<std::byte>(bytes, mould.tag, where...);
  }
  if (mould.form == Form::kReferenceArray)
    return mutator.allocate_references(length + identities_.spare_slots(), mould.tag, where...);
  const Local object{mutator, mutator.allocate(mould.record, where...)};
  finalizable_.finalize(mutator, object);
  return object.get();
}

inline void Player::keep(Mutator& mutator, Ref object, const Mould& mould, std::uint32_t target) {
  if (mould.form != Form::kReferenceArray) {
    last_stamp_ = next_stamp(last_stamp_);
    Identities::stamp(mutator, object, last_stamp_);
  }
  write(target, object);
}

inline void Player::load(Mutator& mutator, Place place, std::uint32_t target) {
  const Ref value = mutator.load(registers_[place.holder], place.slot);
  const Identity identity = identities_.of(mutator, value);
  if (identity == 0) fail("a slot has lost its object");
  trail_ = stir(trail_, identity);
  write(target, value);
}

/// False if it has stopped at a snapshot.
bool Player::play_block(Mutator& mutator, ScriptDecoder script, std::uint64_t until) {
  for (;;) {
    const std::uint32_t code = script.number();
    if (code >= static_cast<std::uint32_t>(Operation::kAllocate)) [[likely]] {
      const Mould& mould = mould_of((code - static_cast<std::uint32_t>(Operation::kAllocate)) / 2);
      const Ref object = allocate(mutator, mould, is_array(mould.form) ? script.number() : 0);
      if (code % 2 != 0) keep(mutator, object, mould, script.target());
      continue;
    }
    mutator.poll();
    switch (Operation{code}) {
      case Operation::kEndOfBlock:
        return true;
      case Operation::kAllocateOld: {
        const Mould& mould = mould_of(script.number());
        const Ref object = allocate(mutator, mould, script.number(), Permanent{});
        keep(mutator, object, mould, script.target());
        break;
      }
      case Operation::kLoad: {
        const Place place = place_in(mutator, script);
        load(mutator, place, script.target());
        break;
      }
      case Operation::kRegain:
        regain(mutator, place_in(mutator, script), script);
        break;
      case Operation::kStore: {
        const Place place = place_in(mutator, script);
        mutator.store(registers_[place.holder], place.slot, read(script.source()));
        break;
      }
      case Operation::kErase: {
        const Place place = place_in(mutator, script);
        mutator.store(registers_[place.holder], place.slot, Ref{});
        break;
      }
      case Operation::kRefer: {
        const Place place = place_in(mutator, script);
        const Local value{mutator, read(script.source())};
        store(mutator, place, value, strength_in(script));
        break;
      }
      case Operation::kDoubt:
        if (const Ref object = read(script.source())) Identities::doubt(mutator, object);
        break;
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

/// Once an object has been made again, stores may have gone to either one. So the slot may hold any object,
/// and only a doubtful one with the right slots will do.
void Player::regain(Mutator& mutator, Place place, ScriptDecoder& script) {
  const Strength strength = strength_in(script);
  const Mould& mould = mould_of(script.number());
  const std::size_t length = script.number();
  const bool has_elements = mould.form == Form::kReferenceArray;

  Local value{mutator, mutator.load(registers_[place.holder], place.slot)};
  if (value && header_of(value.get()).is_reference_object()) value.set(referent(mutator, value));
  const bool will_do = value && identities_.of(mutator, value.get()) == 0 &&
                       (Mutator::kind(value) == Kind::kReferenceArray) == has_elements &&
                       mutator.reference_count(value) ==
                           (has_elements ? length + identities_.spare_slots() : mould.references);
  if (!will_do) {
    value.set(allocate(mutator, mould, length));
    Identities::doubt(mutator, value.get());
    store(mutator, place, value, strength);
  }
  write(script.target(), value.get());
}

/// A final reference is weak here: `finalizable_` gives its target the further life.
void Player::store(Mutator& mutator, Place place, Operand value, Strength strength) {
  const Ref stored = !value.get() || strength == Strength::kStrong ? value.get()
                     : strength == Strength::kSoft                 ? make_soft_reference(mutator, value)
                     : strength == Strength::kPhantom              ? make_phantom_reference(mutator, value)
                                                                   : make_weak_reference(mutator, value);
  mutator.store(registers_[place.holder], place.slot, stored);
}

Strength Player::strength_in(ScriptDecoder& script) const {
  const std::uint32_t number = script.number();
  if (number > static_cast<std::uint32_t>(Strength::kPhantom)) refuse("a reference's strength is unknown");
  return static_cast<Strength>(number);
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
  if (identities_.digest(mutator, registers_) != recorded_.digest) fail("the graph's checksum is wrong");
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
