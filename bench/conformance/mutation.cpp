#include <algorithm>
#include <array>
#include <thread>

#include <gclab/bench/conformance/mutation.hpp>

namespace gclab::bench::conformance {
namespace {

class Mutation {
 public:
  explicit Mutation(Mirror& mirror) : mirror_{mirror}, random_{mirror.random()}, test_{mirror.stage().test} {}

  void step() {
    struct Choice {
      std::size_t weight;
      void (Mutation::*action)();
    };
    const std::array choices{
        Choice{3600, &Mutation::create},
        Choice{1200, &Mutation::link},
        Choice{1200, &Mutation::move},
        Choice{600, &Mutation::pick_up},
        Choice{test_.overfills ? 2U : 20U, &Mutation::cut},
        Choice{800, &Mutation::rewrite},
        Choice{300, &Mutation::take_hash},
        Choice{1500, &Mutation::make_garbage},
        Choice{10, &Mutation::block},
        Choice{test_.references ? 6U : 3U, &Mutation::collect},
        Choice{test_.hurries ? 3U : 0U, &Mutation::compare},
        Choice{test_.references ? 700U : 0U, &Mutation::create_reference},
        Choice{test_.references && mirror_.stage().reclaims ? 30U : 0U, &Mutation::finalize},
        Choice{test_.critical_sections ? 30U : 0U, &Mutation::enter_critical_section},
    };
    std::size_t total = 0;
    for (const Choice& choice : choices) total += choice.weight;
    std::size_t drawn = random_.below(total);
    for (const auto& [weight, action] : choices) {
      if (drawn < weight) return (this->*action)();
      drawn -= weight;
    }
  }

 private:
  struct Place {
    Object holder;
    std::size_t slot = 0;
  };

  std::size_t any_root() { return random_.below(RootTable::kCount); }
  std::size_t free_root() {
    return Mirror::kFirstFreeRoot + random_.below(RootTable::kCount - Mirror::kFirstFreeRoot);
  }

  /// The end of a short walk from a root, or null.
  Object any_object() {
    Object object = mirror_.root(any_root());
    for (std::size_t steps = random_.below(8); object && steps > 0; --steps) {
      const std::size_t slots = mirror_.node(object).links.size();
      if (slots == 0) break;
      if (const Object next = mirror_.load(object, random_.below(slots))) object = next;
    }
    return object;
  }

  /// A slot that can be stored to. Its holder is null if none turned up.
  Place any_place() {
    const Object holder = any_object();
    const Node& node = mirror_.node(holder);
    if (node.links.empty() || node.is_reference()) return {};
    return {holder, random_.below(node.links.size())};
  }

  /// Mostly tiny or empty; sometimes larger than a card, a copy buffer or a region.
  std::size_t any_length() {
    const std::size_t longest = std::min<std::size_t>(20'000, mirror_.fair_share() / 4 / kWord);
    if (!random_.one_in(test_.overfills ? 3 : 25)) return random_.below(7);
    return random_.below(random_.one_in(test_.overfills ? 4 : 20) ? longest + 1 : 300);
  }

  Shape any_shape() {
    switch (random_.below(6)) {
      case 0:
        return {.kind = Kind::kReferenceArray, .slots = any_length()};
      case 1:
        return {.kind = Kind::kDataArray, .data = kWord * any_length() + Bytes{random_.below(8)}};
      default:
        return {.slots = any_length(), .data = {random_.below(33)}};
    }
  }

  /// Drops roots until so little is held. False if that fails, as it does while dead objects await
  /// finalization.
  bool shrink_to(Bytes limit) {
    mirror_.prune();
    for (int tries = 0; tries < 12 && mirror_.held() > limit; ++tries) {
      for (std::size_t root = 0; root < RootTable::kCount; ++root) {
        if (random_.one_in(3)) mirror_.set_root(root, {});
      }
      mirror_.prune();
    }
    return mirror_.held() <= limit;
  }

  bool make_room(Bytes size) {
    const auto fits = [&] { return mirror_.held() + size <= mirror_.fair_share(); };
    if (test_.overfills || fits()) return true;
    // If the last attempt was in vain, so would the next few be.
    if (refusals_++ % 500 != 0) return false;
    if (!shrink_to(mirror_.fair_share() * 2 / 3)) mirror_.collect(Collection::kFull);
    if (mirror_.held() <= mirror_.fair_share() * 9 / 10) refusals_ = 0;
    return fits();
  }

  void note_lack_of_room() {
    if (test_.overfills) shrink_to(mirror_.held() / 2);
  }

  /// Seldom, since one reference may be all that holds much of the graph, which would then never grow.
  bool may_lose(Object object) { return !object || random_.one_in(test_.overfills ? 1000 : 100); }

  /// Hands the fresh object to a root or, more often, only to another object. It keeps what it displaces.
  void place_fresh() {
    const Object fresh = mirror_.root(Mirror::kFresh);
    mirror_.set_root(Mirror::kFresh, {});
    const Node& node = mirror_.node(fresh);
    const bool can_keep = !node.links.empty() && !node.is_reference();
    for (int tries = 0; tries < 4; ++tries) {
      const Place place = random_.one_in(8) ? Place{} : any_place();
      const std::size_t root = free_root();
      const Object displaced = place.holder ? mirror_.load(place.holder, place.slot) : mirror_.root(root);
      if (!can_keep && !may_lose(displaced)) continue;
      if (can_keep) mirror_.store(fresh, random_.below(node.links.size()), displaced);
      return place.holder ? mirror_.store(place.holder, place.slot, fresh) : mirror_.set_root(root, fresh);
    }
  }

  void create() {
    const Shape shape = any_shape();
    if (!make_room(kWord * shape.slots + shape.data + 256_B)) return;
    mirror_.create(shape) ? place_fresh() : note_lack_of_room();
  }

  void create_reference() {
    constexpr std::array kKinds{Kind::kSoft, Kind::kWeak, Kind::kWeak, Kind::kPhantom, Kind::kEphemeron};
    if (!make_room(256_B)) return;
    mirror_.set_root(Mirror::kFresh, any_object());
    const Kind kind = kKinds.at(random_.below(kKinds.size()));
    const std::size_t value = any_root();
    const bool made = mirror_.create_reference(kind, Mirror::kFresh, value, random_.one_in(2));
    made ? place_fresh() : note_lack_of_room();
  }

  void link() {
    const Place place = any_place();
    if (place.holder && may_lose(mirror_.load(place.holder, place.slot)))
      mirror_.store(place.holder, place.slot, any_object());
  }

  /// Swaps two slots, which hides an object from a concurrent marker that has passed one and not the other.
  void move() {
    const Place one = any_place();
    const Place other = any_place();
    if (!one.holder || !other.holder) return;
    const Object moved = mirror_.load(one.holder, one.slot);
    mirror_.store(one.holder, one.slot, mirror_.load(other.holder, other.slot));
    mirror_.store(other.holder, other.slot, moved);
  }

  /// A quarter of the roots roam, so that walks from them get deep into the graph.
  void pick_up() {
    const std::size_t root = free_root();
    const Object object = any_object();
    if (object && (root % 4 == 0 || may_lose(mirror_.root(root)))) mirror_.set_root(root, object);
  }

  void cut() {
    if (const Place place = any_place(); place.holder) mirror_.store(place.holder, place.slot, {});
  }

  void rewrite() {
    if (const Object object = any_object(); object && !mirror_.node(object).is_reference())
      mirror_.rewrite(object);
  }

  void take_hash() {
    if (const Object object = any_object()) mirror_.take_hash(object);
  }

  void finalize() {
    if (const Object object = any_object()) mirror_.finalize(object);
  }

  void make_garbage() {
    if (!mirror_.churn({random_.below(mirror_.planned_heap().count / 2048)})) note_lack_of_room();
  }

  void block() {
    mirror_.block([] { std::this_thread::yield(); });
  }

  void collect() { mirror_.collect(random_.one_in(2) ? Collection::kFull : Collection::kYoung); }

  void compare() { mirror_.compare(); }

  void enter_critical_section() {
    mirror_.in_critical_section([&] {
      if (random_.one_in(8)) mirror_.in_critical_section([&] { make_garbage(); });
      // Enough for a collection to fall due.
      if (random_.one_in(24)) mirror_.churn(mirror_.planned_heap() / 2);
      if (random_.one_in(8)) collect();
      block();
    });
  }

  Mirror& mirror_;
  Random& random_;
  const Case& test_;
  std::size_t refusals_ = 0;
};

}  // namespace

void mutate(Mirror& mirror, std::size_t steps) {
  Mutation mutation{mirror};
  while (steps-- > 0) mutation.step();
}

void mutate_graph(Mirror& mirror) {
  // In two halves, so that at any scale some of it happens to objects that are old.
  for (int half = 0; half < 2; ++half) {
    mutate(mirror, mirror.scaled(mirror.stage().test.overfills ? 8'000 : 40'000));
    mirror.collect(Collection::kYoung);
    mirror.collect(Collection::kFull);
  }
}

}  // namespace gclab::bench::conformance
