// Seeded random mutation: it allocates, links, moves, rewrites and drops objects, and now and then collects.
#include <algorithm>
#include <array>
#include <thread>

#include <gclab/bench/conformance/scripts.hpp>

namespace gclab::bench::conformance {
namespace {

class Mutation {
 public:
  explicit Mutation(Mirror& mirror) : mirror_{mirror}, random_{mirror.random()}, test_{mirror.test()} {}

  void step() {
    struct Choice {
      std::size_t weight;
      void (Mutation::*action)();
    };
    const std::array choices{
        Choice{3600, &Mutation::create},
        Choice{1200, &Mutation::link},
        Choice{1200, &Mutation::move},
        Choice{300, &Mutation::copy_range},
        Choice{test_.mutators > 1 ? 300U : 0U, &Mutation::trespass},
        Choice{600, &Mutation::pick_up},
        Choice{test_.overfills ? 2U : 20U, &Mutation::cut},
        Choice{800, &Mutation::rewrite},
        Choice{300, &Mutation::take_hash},
        Choice{prolongs_cycles_ ? 100U : 1500U, &Mutation::make_garbage},
        Choice{10, &Mutation::block},
        Choice{prolongs_cycles_   ? 16U
               : test_.references ? 6U
                                  : 3U,
               &Mutation::collect},
        Choice{prolongs_cycles_ ? 8U
               : test_.hurries  ? 3U
                                : 0U,
               &Mutation::compare},
        Choice{test_.references ? 700U : 0U, &Mutation::create_reference},
        Choice{test_.references && mirror_.reclaims() && !test_.hurries ? 30U : 0U, &Mutation::finalize},
        Choice{test_.critical_sections ? 30U : 0U, &Mutation::enter_critical_section},
        Choice{60, &Mutation::fill_range},
        Choice{test_.immediate_bits != 0 ? 1200U : 0U, &Mutation::put_immediate},
        Choice{test_.fixing != Fixing::kNone ? 300U : 0U, &Mutation::fix},
        Choice{test_.fixing == Fixing::kConservatively ? 30U : 0U, &Mutation::scatter_words},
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
  std::size_t any_root() { return random_.below(RootTable::kCount); }
  std::size_t free_root() {
    return Mirror::kFirstFreeRoot + random_.below(RootTable::kCount - Mirror::kFirstFreeRoot);
  }

  /// The end of a short walk from a root, which may hold no object.
  Object any_object() {
    Object object = mirror_.root(any_root());
    for (std::size_t steps = random_.below(8); object && steps > 0; --steps) {
      const std::size_t slots = mirror_.node(object).links.size();
      if (slots == 0) break;
      if (const Object next = mirror_.load(object, random_.below(slots))) object = next;
    }
    return object;
  }

  /// Its holder is null if none turned up.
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
  bool may_lose(Id id) { return !is_object(id) || random_.one_in(test_.overfills ? 1000 : 100); }

  /// Hands the fresh object to a root or, more often, only to another object. It keeps what it displaces.
  void place_fresh() {
    const Object fresh = mirror_.take_fresh();
    const Node& node = mirror_.node(fresh);
    const bool can_keep = !node.links.empty() && !node.is_reference();
    for (int tries = 0; tries < 4; ++tries) {
      const Place place = random_.one_in(8) ? Place{} : any_place();
      const std::size_t root = free_root();
      const Object displaced = place.holder ? mirror_.load(place.holder, place.slot) : mirror_.root(root);
      if (!can_keep && !may_lose(displaced.id)) continue;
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
    const Kind kind = test_.hurries ? Kind::kWeak : kKinds.at(random_.below(kKinds.size()));
    const std::size_t value = any_root();
    const bool made =
        mirror_.create_reference(kind, Mirror::kFresh, value, !test_.hurries && random_.one_in(2));
    made ? place_fresh() : note_lack_of_room();
  }

  void link() {
    const Place place = any_place();
    if (place.holder && may_lose(mirror_.node(place.holder).links[place.slot]))
      mirror_.store(place.holder, place.slot, any_object());
  }

  /// Swaps two slots, which hides an object from a concurrent marker that has passed one and not the other.
  void move() {
    const Place one = any_place();
    const Place other = any_place();
    if (one.holder && other.holder) mirror_.swap(one, other);
  }

  /// Mostly it rotates a range by one slot, up or down, which overlaps and loses nothing.
  void copy_range() {
    const auto following = [&](Place place) {
      return std::min<std::size_t>(100, mirror_.node(place.holder).links.size() - place.slot);
    };
    const Place from = any_place();
    if (!from.holder) return;
    if (const Place to = random_.one_in(test_.overfills ? 200 : 20) ? any_place() : Place{}; to.holder)
      return mirror_.copy(from, to, 1 + random_.below(std::min(following(from), following(to))));
    const auto [holder, first] = from;
    const std::size_t count = random_.below(following(from));
    const std::size_t up = random_.below(2);
    const Object displaced = mirror_.load(holder, first + up * count);
    mirror_.copy({holder, first + 1 - up}, {holder, first + up}, count);
    mirror_.store(holder, first + (1 - up) * count, displaced);
  }

  /// It goes as far as it may lose what it overwrites.
  void fill_range() {
    const Place first = any_place();
    if (!first.holder) return;
    const std::span links = std::span{mirror_.node(first.holder).links}.subspan(first.slot);
    std::size_t count = 0;
    for (const std::size_t most = random_.below(links.size() + 1); count < most && may_lose(links[count]);)
      ++count;
    mirror_.fill(first, count, random_.one_in(3) ? Object{} : any_object());
  }

  void put_immediate() {
    const Place place = random_.one_in(8) ? Place{} : any_place();
    const std::size_t root = free_root();
    if (!may_lose(place.holder ? mirror_.node(place.holder).links[place.slot] : mirror_.root(root).id))
      return;
    const Object value = mirror_.any_immediate();
    place.holder ? mirror_.store(place.holder, place.slot, value) : mirror_.set_root(root, value);
  }

  /// As often, it lets the object go again.
  void fix() {
    const std::size_t root = free_root();
    random_.one_in(2) ? mirror_.fix(root) : mirror_.set_root(root, mirror_.root(root));
  }

  void scatter_words() { mirror_.scatter_words(any_object()); }

  /// A quarter of the roots roam, so that walks from them get deep into the graph.
  void pick_up() {
    const std::size_t root = free_root();
    const Object object = any_object();
    if (object && (root % 4 == 0 || may_lose(mirror_.root(root).id))) mirror_.set_root(root, object);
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

  void collect() {
    mirror_.collect(random_.one_in(prolongs_cycles_ ? 8 : 2) ? Collection::kFull : Collection::kYoung);
  }

  void compare() { mirror_.compare(); }
  void trespass() { mirror_.trespass(); }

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
  /// Young collections start cycles, and there is little allocation to drive them to their end.
  const bool prolongs_cycles_ = test_.only_for == Moves::kConcurrently;
  std::size_t refusals_ = 0;
};

}  // namespace

void mutate(Mirror& mirror, std::size_t steps) {
  Mutation mutation{mirror};
  while (steps-- > 0) mutation.step();
}

}  // namespace gclab::bench::conformance
