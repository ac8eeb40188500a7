#include <algorithm>
#include <limits>

#include <gclab/bench/conformance/scripts.hpp>

namespace gclab::bench::conformance {
namespace {

constexpr Shape kLeaf{.data = 16_B};
constexpr Shape kCell{.slots = 2, .data = 8_B};
constexpr std::size_t kHolder = Mirror::kFirstFreeRoot;
constexpr std::size_t kOther = kHolder + 1;
constexpr std::size_t kKey = kHolder + 2;
constexpr std::size_t kValue = kHolder + 3;

/// Whether the fair share has room for so much more, and for any padding.
bool has_room(const Mirror& mirror, Bytes size = 0_B) {
  return mirror.held() + size + 1_KiB <= mirror.fair_share();
}

bool create_in(Mirror& mirror, std::size_t root, const Shape& shape) {
  if (!mirror.create(shape)) return false;
  mirror.set_root(root, mirror.take_fresh());
  return true;
}

/// Leaves the fresh object to a slot of what the root holds.
void hand_to(Mirror& mirror, std::size_t root, std::size_t slot) {
  mirror.store(mirror.root(root), slot, mirror.take_fresh());
}

/// Puts a new object at the head of the list in the root. Any of its slots may be the link, so that a
/// recursive trace cannot get by with tail calls.
bool push(Mirror& mirror, std::size_t root, const Shape& shape) {
  if (!mirror.create(shape)) return false;
  const Object head = mirror.take_fresh();
  mirror.store(head, mirror.random().below(shape.slots), mirror.root(root));
  mirror.set_root(root, head);
  return true;
}

/// Collects, and then allocates over whatever that freed.
void collect_and_overwrite(Mirror& mirror, Collection collection, Bytes garbage) {
  mirror.collect(collection);
  mirror.churn(garbage);
  mirror.compare();
}

void collect_both_ways(Mirror& mirror) {
  mirror.collect(Collection::kYoung);
  mirror.collect(Collection::kFull);
}

/// Gives a new leaf to slots of the array in kHolder: the first, the last, and so many others.
void scatter_leaves(Mirror& mirror, std::size_t count) {
  const std::size_t slots = mirror.node(mirror.root(kHolder)).links.size();
  for (std::size_t made = 0; made < count + 2 && has_room(mirror) && mirror.create(kLeaf); ++made)
    hand_to(mirror, kHolder, made == 0 ? 0 : made == 1 ? slots - 1 : mirror.random().below(slots));
}

/// Each ephemeron's value is the next one's key, and they lie in the array last first. kKey gets the first
/// key.
void chain_ephemerons(Mirror& mirror, std::size_t length) {
  if (!create_in(mirror, kHolder, {.kind = Kind::kReferenceArray, .slots = length})) return;
  for (std::size_t slot = 0; slot < length && has_room(mirror); ++slot) {
    mirror.set_root(kValue, mirror.root(kKey));
    if (!create_in(mirror, kKey, kLeaf)) break;
    if (mirror.create_reference(Kind::kEphemeron, kKey, kValue, slot % 2 == 0))
      hand_to(mirror, kHolder, slot);
  }
  mirror.set_root(kValue, {});
}

/// kOther gets an array of targets, some finalizable, and kHolder an array of references to them.
bool refer_to_targets(Mirror& mirror, Kind kind, std::size_t count) {
  const Shape array{.kind = Kind::kReferenceArray, .slots = count};
  if (!create_in(mirror, kHolder, array) || !create_in(mirror, kOther, array)) return false;
  for (std::size_t slot = 0; slot < count && has_room(mirror); ++slot) {
    if (!create_in(mirror, kKey, kCell) || !create_in(mirror, kValue, kCell)) break;
    mirror.store(mirror.root(kOther), slot, mirror.root(kKey));
    mirror.store(mirror.root(kValue), 0, mirror.root(kKey));  // An ephemeron's value must not keep its key.
    if (slot % 3 == 0) mirror.finalize(mirror.root(kKey));
    if (mirror.create_reference(kind, kKey, kValue, slot % 2 == 0)) hand_to(mirror, kHolder, slot);
  }
  mirror.set_root(kKey, {});
  mirror.set_root(kValue, {});
  return true;
}

void fill_until_refused(Mirror& mirror) {
  const Bytes heap = mirror.mutator().heap().sizes().heap.maximum;
  // Ever smaller objects, so that the heap ends up full to the brim.
  for (const Bytes piece : {heap / 64, heap / 512, heap / 8192}) {
    const std::size_t longest = std::min(piece, Header::kMaxRecordSize / 2).count;
    while (push(mirror, kHolder, {.slots = 2, .data = {mirror.random().below(longest)}})) {
      // More than the heap holds: either some of it is dead, or the comparison finds objects that overlap.
      if (mirror.held() > heap) mirror.compare();
    }
  }
}

}  // namespace

void fill_roots(Mirror& mirror) {
  for (std::size_t root = RootTable::kCount; root-- > 0;) {
    if (create_in(mirror, root, kLeaf) && root % 3 == 2) mirror.fix(root);
  }
}

void mutate_graph(Mirror& mirror) {
  // In two halves, so that at any scale some of it happens to objects that are old.
  for (int half = 0; half < 2; ++half) {
    mutate(mirror, mirror.scaled(mirror.test().overfills ? 8'000 : 40'000));
    collect_both_ways(mirror);
  }
}

void hold_by_roots_alone(Mirror& mirror) {
  const Bytes garbage = mirror.planned_heap() / mirror.test().mutators;
  for (std::size_t round = mirror.scaled(6); round > 0; --round) {
    for (const Collection collection : {Collection::kYoung, Collection::kFull}) {
      fill_roots(mirror);
      collect_and_overwrite(mirror, collection, garbage);
    }
  }
}

void store_into_old_objects(Mirror& mirror) {
  Random& random = mirror.random();
  const std::size_t longest = mirror.fair_share() / 4 / RootTable::kCount / kWord + 1;
  for (std::size_t root = kHolder; root < RootTable::kCount; ++root) {
    const Kind kind = random.one_in(2) ? Kind::kRecord : Kind::kReferenceArray;
    create_in(mirror, root, {.kind = kind, .slots = 1 + random.below(longest)});
  }
  mirror.collect(Collection::kFull);
  for (std::size_t round = mirror.scaled(60) + 2; round > 0; --round) {
    // Few stores, so that a card seldom has a second reason to be dirty. Some rounds have none, so that the
    // collector itself must remember the survivors of the last.
    for (std::size_t root = kHolder; root < RootTable::kCount && round % 4 != 0; ++root) {
      if (!mirror.root(root) || !has_room(mirror) || !mirror.create(kLeaf)) continue;
      const std::size_t slots = mirror.node(mirror.root(root)).links.size();
      hand_to(mirror, root, random.one_in(4) ? slots - 1 : random.below(slots));
    }
    collect_and_overwrite(mirror, round % 16 == 0 ? Collection::kFull : Collection::kYoung,
                          mirror.planned_heap() / 16);
  }
}

void shuffle_old_objects(Mirror& mirror) {
  constexpr std::size_t kSlots = 200;
  Random& random = mirror.random();
  std::size_t end = kHolder;
  for (; end < RootTable::kCount && has_room(mirror, kWord * kSlots); ++end) {
    if (!create_in(mirror, end, {.kind = Kind::kReferenceArray, .slots = kSlots})) break;
    for (std::size_t slot = 0; slot < kSlots && has_room(mirror) && mirror.create(kLeaf); ++slot)
      hand_to(mirror, end, slot);
  }
  mirror.collect(Collection::kFull);
  const auto any_holder = [&] { return mirror.root(kHolder + random.below(end - kHolder)); };
  for (std::size_t round = mirror.scaled(20); round > 0 && end > kHolder; --round) {
    for (int swaps = 0; swaps < 20'000; ++swaps) {
      // To start a cycle. With no comparison, during which that might end.
      if (swaps % 5000 == 0) mirror.mutator().collect(Collection::kYoung);
      const Place one{any_holder(), random.below(kSlots)};
      mirror.swap(one, {any_holder(), one.slot});
      mirror.churn(1_B);
    }
    mirror.compare();
  }
}

void fill_huge_arrays(Mirror& mirror) {
  const Bytes size = mirror.fair_share() * 2 / 5;
  for (std::size_t round = mirror.scaled(3); round > 0; --round) {
    // The arrays come first, while even a collector that moves nothing has room for them.
    mirror.drop_roots();
    mirror.collect(Collection::kFull);
    const std::size_t slots = size / mirror.mutator().heap().reference_size() - mirror.random().below(64);
    if (!create_in(mirror, kHolder, {.kind = Kind::kReferenceArray, .slots = slots})) return;
    create_in(mirror, kOther, {.kind = Kind::kDataArray, .data = size - Bytes{mirror.random().below(64)}});
    for (const Collection collection : {Collection::kYoung, Collection::kFull, Collection::kYoung}) {
      scatter_leaves(mirror, 5000);
      collect_and_overwrite(mirror, collection, 1_MiB);
    }
  }
}

void ask_for_too_much(Mirror& mirror) {
  constexpr std::size_t kMost = std::numeric_limits<std::size_t>::max();
  const std::size_t heap = mirror.mutator().heap().sizes().heap.maximum.count;
  const std::size_t just_past_32_bits = align_up(Bytes{heap}, 4_GiB).count + 8;
  for (const std::size_t length : {heap, just_past_32_bits, kMost / 8 + 2, kMost / 4 + 2, kMost - 7, kMost}) {
    for (const Kind kind : {Kind::kDataArray, Kind::kReferenceArray}) {
      mutate(mirror, mirror.scaled(2000));
      mirror.expect_refusal(kind, length);
    }
  }
  mutate(mirror, mirror.scaled(2000));
  collect_both_ways(mirror);
}

void grow_deep_list(Mirror& mirror) {
  for (std::size_t left = mirror.scaled(400'000); left > 0 && has_room(mirror); --left) {
    if (!push(mirror, kHolder, kCell)) break;
  }
  collect_both_ways(mirror);
  collect_and_overwrite(mirror, Collection::kFull, 1_MiB);
}

void outlive_targets(Mirror& mirror) {
  const std::size_t count = std::min<std::size_t>(mirror.scaled(2000) + 12, 4000);
  for (const Kind kind : {Kind::kWeak, Kind::kSoft, Kind::kPhantom, Kind::kEphemeron}) {
    mirror.drop_roots();
    collect_both_ways(mirror);
    if (!refer_to_targets(mirror, kind, count)) continue;
    // Some targets die young, some old, and some only after they have been finalized.
    for (const std::size_t every : {5, 2, 1, 1}) {
      for (std::size_t slot = 0; slot < count; slot += every) mirror.store(mirror.root(kOther), slot, {});
      mirror.set_root(Mirror::kRevived, {});
      collect_both_ways(mirror);
    }
  }
  mirror.drop_roots();
  chain_ephemerons(mirror, count);
  collect_both_ways(mirror);
  mirror.set_root(kKey, {});
  collect_both_ways(mirror);
}

void overfill_softly(Mirror& mirror) {
  constexpr std::size_t kPiecesInHeap = 256;
  const Bytes piece = mirror.mutator().heap().sizes().heap.maximum / kPiecesInHeap;
  const std::size_t count = 2 * kPiecesInHeap + mirror.scaled(4 * kPiecesInHeap);
  if (!create_in(mirror, kHolder, {.kind = Kind::kReferenceArray, .slots = count})) return;
  mirror.discount_soft_data(true);
  for (std::size_t slot = 0; slot < count; ++slot) {
    if (mirror.create({.kind = Kind::kDataArray, .data = piece}) &&
        mirror.create_reference(Kind::kSoft, Mirror::kFresh, Mirror::kFresh, slot % 2 == 0)) {
      hand_to(mirror, kHolder, slot);
    }
  }
  mirror.discount_soft_data(false);
}

void exhaust_and_recover(Mirror& mirror) {
  for (std::size_t round = mirror.scaled(30) + 1; round > 0; --round) {
    mutate(mirror, 200);
    fill_until_refused(mirror);
    if (round % 2 == 0) collect_both_ways(mirror);
    mirror.drop_roots();
    fill_roots(mirror);
    mirror.churn(mirror.planned_heap() / 4);
  }
}

void point_at_nothing(Mirror& mirror) {
  constexpr std::size_t kCount = 1500;
  Random& random = mirror.random();
  if (!create_in(mirror, kHolder, {.kind = Kind::kReferenceArray, .slots = kCount})) return;
  for (std::size_t round = mirror.scaled(20) + 4; round > 0; --round) {
    for (std::size_t slot = 0; slot < kCount && has_room(mirror, 32_KiB); ++slot) {
      const Bytes data{random.below(random.one_in(100) ? 32'000 : random.one_in(8) ? 1000 : 40)};
      if (!mirror.create({.slots = 1, .data = data})) continue;
      // A stale word may keep it, but then keeps nothing else that the model lacks.
      mirror.store(mirror.root(Mirror::kFresh), 0, mirror.root(kHolder));
      hand_to(mirror, kHolder, slot);
    }
    if (round % 4 < 2) mirror.collect(Collection::kYoung);  // The others die young.

    std::vector<Address> words;
    for (std::size_t slot = 0; slot < kCount; ++slot) {
      const Object object = mirror.load(mirror.root(kHolder), slot);
      if (!object) continue;
      const Span was = Span::of(object.ref.address(), mirror.node(object).header.size());
      words.insert(words.end(), {was.start, was.start + Bytes{random.below(was.size().count)}, was.end,
                                 was.end + Bytes{random.below(mirror.planned_heap().count)}});
      if (!random.one_in(4)) mirror.store(mirror.root(kHolder), slot, {});
    }
    mirror.collect(Collection::kFull);
    mirror.collect_among(std::move(words), round % 2 == 0 ? Collection::kYoung : Collection::kFull);
  }
}

}  // namespace gclab::bench::conformance
