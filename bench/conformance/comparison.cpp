#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/conformance/comparison.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab::bench::conformance {
namespace {

using detail::kReferentSlot;
using detail::kValueSlot;

enum class Wave : std::uint8_t { kStrong, kSoft, kQueue, kWeak, kNotReached };

/// A slot of `holder`. Without a holder it is a root, or the queue.
struct Edge {
  static constexpr std::uint32_t kQueue = UINT32_MAX;

  Id holder = kNull;
  std::uint32_t index = 0;
};

class Comparison : Sides {
 public:
  explicit Comparison(const Sides& sides) : Sides{sides}, visits_(model.id_limit()) {}

  /// Throws Fault.
  Object run(Deaths due) {
    check_shared_array();
    for (std::uint32_t root = 0; root < RootTable::kCount; ++root)
      reach({roots.get(root), model.roots[root]}, {kNull, root});
    scan_reached();

    wave_ = Wave::kSoft;
    follow_references(0, [](Kind kind) { return kind == Kind::kSoft; });
    const std::size_t held_references = intact_.size();
    check_hashes();

    wave_ = Wave::kQueue;
    const Object revived = empty_queue();
    follow_references(held_references, [](Kind) { return true; });
    // A soft reference may have been cleared by a later and lesser collection than the one that was due.
    if (due == Deaths::kAll && !met_cleared_soft_reference_) check_deaths(held_references);

    wave_ = Wave::kWeak;
    follow_references(0, [](Kind) { return true; });
    for (const Id reference : cleared_) accept_clearing(reference);
    check_overlaps();
    check_hashes();
    ++model.comparisons;
    for (const Id id : reached_) model[id].last_seen = model.comparisons;
    return revived;
  }

 private:
  struct Visit {
    Ref object;
    Edge edge;
    Wave wave = Wave::kNotReached;
  };

  bool is_reached(Id id) const { return visits_[id].wave != Wave::kNotReached; }
  Id target_of(Id reference) const { return model[reference].links[kReferentSlot]; }

  void check_shared_array() {
    const SharedSlots& shared = roots.shared();
    if (auto mismatch = inspector.check_shape(shared.array.get(), shared.header)) {
      throw Fault{"a reference does not lead to its object",
                  "the array that the mutators share",
                  shared.array.get().address(),
                  std::move(*mismatch),
                  {"a Global"}};
    }
  }

  void reach(Object object, Edge edge) {
    if (!object.ref && !object) return;
    Visit& visit = visits_[object.id];
    if (is_reached(object.id) && visit.object == object.ref) return;
    if (auto mismatch = inspector.check_shape(object.ref, model[object.id].header))
      fail("a reference does not lead to its object", object, edge, std::move(*mismatch));
    if (is_reached(object.id)) {
      fail("an object is at two addresses", object, edge,
           {fmt::format("{:#x}, as by {}", visit.object.address().bits,
                        fmt::join(path_to(object.id, visit.edge), ", ")),
            "a second copy"});
    }
    visit = {object.ref, edge, wave_};
    reached_.push_back(object.id);
  }

  void reach_slot(Id holder, std::size_t index) {
    reach({inspector.slot(visits_[holder].object, index), model[holder].links[index]},
          {holder, static_cast<std::uint32_t>(index)});
  }

  void scan_reached() {
    while (scanned_ < reached_.size()) {
      const Id id = reached_[scanned_++];
      heartbeat.add();
      model[id].is_reference() ? scan_reference(id) : scan_plain(id);
      const auto [first, last] = ephemerons_by_key_.equal_range(id);
      std::for_each(first, last, [&](const auto& entry) { reach_slot(entry.second, kValueSlot); });
    }
  }

  /// After a walk, which would give a changed hash its better name: a second copy.
  void check_hashes() {
    while (hashed_ < reached_.size()) check_hash(reached_[hashed_++]);
  }

  void check_hash(Id id) {
    if (model[id].hash == 0) return;
    if (const std::uint32_t found = mutator.identity_hash(visits_[id].object); found != model[id].hash) {
      fail("an identity hash has changed", id,
           {fmt::format("{:#x}", model[id].hash), fmt::format("{:#x}", found)});
    }
  }

  void scan_plain(Id id) {
    if (auto mismatch = inspector.check_data(mutator.bytes(visits_[id].object), model[id].pattern))
      fail("an object's data has changed", id, std::move(*mismatch));
    for (std::size_t index = 0; index < model[id].links.size(); ++index) reach_slot(id, index);
  }

  void scan_reference(Id id) {
    const Kind kind = model[id].header.kind();
    if (target_of(id) == kNull) {
      reach_slot(id, kReferentSlot);
      reach_slot(id, kValueSlot);
    } else if (!inspector.slot(visits_[id].object, kReferentSlot)) {
      cleared_.push_back(id);
      met_cleared_soft_reference_ |= kind == Kind::kSoft;
    } else {
      intact_.push_back(id);
      if (kind != Kind::kEphemeron) return;
      if (is_reached(target_of(id))) return reach_slot(id, kValueSlot);
      ephemerons_by_key_.emplace(target_of(id), id);
    }
  }

  /// Takes the intact references from `first` on, and those that they lead to.
  void follow_references(std::size_t first, bool (*is_followed)(Kind)) {
    scan_reached();
    for (std::size_t next = first; next < intact_.size(); ++next) {
      if (!is_followed(model[intact_[next]].header.kind())) continue;
      reach_slot(intact_[next], kReferentSlot);
      scan_reached();
    }
  }

  Object empty_queue() {
    Object revived;
    while (const Ref taken = queue.poll(mutator)) {
      const Object object{taken, identify_queued(taken)};
      if (!object) continue;
      Node& node = model[object.id];
      if (node.is_finalizable() && visits_[object.id].wave <= Wave::kSoft)
        fail("a reachable object was finalized", object.id, {"not on the queue", "on the queue"});
      reach(object, {kNull, Edge::kQueue});
      if (node.is_finalizable()) {
        revived = object;
      } else if (inspector.slot(taken, kReferentSlot)) {
        fail("a reference is on its queue too early", object.id, {"cleared", "not cleared"});
      }
      node.awaited = false;
    }
    return revived;
  }

  Id identify_queued(Ref taken) {
    std::optional<std::string> obstacle = inspector.obstacle_at(taken);
    if (!obstacle) {
      if (const auto entry = model.awaited.extract(mutator.identity_hash(taken))) return entry.mapped();
      obstacle = describe(header_of(taken)) + ", which was queued before or has lost its identity hash";
    }
    throw Fault{"the queue holds a stranger",
                "unknown",
                taken.address(),
                {"an object that was registered with the queue", *obstacle},
                {"the queue"}};
  }

  void check_deaths(std::size_t held_references) {
    for (const Id reference : std::span{intact_}.first(held_references)) {
      if (is_reached(target_of(reference))) continue;
      fail("a full collection did not clear a reference to a dead object", reference,
           {"cleared, since nothing keeps " + model.describe(target_of(reference)) + " alive",
            fmt::format("a target at {:#x}",
                        inspector.slot(visits_[reference].object, kReferentSlot).address().bits)});
    }
    for (const auto& [hash, id] : model.awaited) {
      if (!model[id].is_finalizable() || is_reached(id)) continue;
      throw Fault{"a full collection did not finalize a dead object",
                  model.describe(id),
                  {},
                  {"on the queue", "not on the queue"}};
    }
  }

  /// The last wave whose objects a reference of this kind must not let go of.
  Wave binding_wave(const Node& reference) const {
    switch (reference.header.kind()) {
      case Kind::kSoft:
        return Wave::kStrong;
      case Kind::kWeak:
        return Wave::kSoft;
      default:
        return Wave::kWeak;
    }
  }

  void accept_clearing(Id id) {
    Node& reference = model[id];
    const Id target = target_of(id);
    // One that was out of sight may have been cleared long ago, before finalization revived its target.
    if (reference.last_seen == model.comparisons && visits_[target].wave <= binding_wave(reference)) {
      fail("a reference was cleared while its target is reachable", id,
           {fmt::format("a target at {:#x}, as by {}", visits_[target].object.address().bits,
                        fmt::join(path_to(target, visits_[target].edge), ", ")),
            "null"});
    }
    if (reference.awaited)
      fail("a cleared reference was not queued", id, {"on the queue", "not on the queue"});
    std::ranges::fill(reference.links, kNull);
    reach_slot(id, kValueSlot);
  }

  void check_overlaps() {
    std::vector<std::pair<std::uintptr_t, Id>> by_address;
    by_address.reserve(reached_.size());
    for (const Id id : reached_) by_address.emplace_back(visits_[id].object.address().bits, id);
    std::sort(by_address.begin(), by_address.end());
    for (std::size_t index = 1; index < by_address.size(); ++index) {
      const auto [start, lower] = by_address[index - 1];
      if (start + model[lower].header.size().count <= by_address[index].first) continue;
      fail("two objects overlap", by_address[index].second,
           {"memory of its own", fmt::format("{} at {:#x}", model.describe(lower), start)});
    }
  }

  std::string name_of(Edge edge) const {
    if (edge.holder == kNull) return edge.index == Edge::kQueue ? "the queue" : roots.name(edge.index);
    if (model[edge.holder].is_reference()) return edge.index == kReferentSlot ? "its target" : "its value";
    return fmt::format("slot {}", edge.index);
  }

  std::vector<std::string> path_to(Id id, Edge edge) const {
    constexpr std::size_t kStepsAtEachEnd = 4;
    std::vector<std::pair<Edge, Id>> steps{{edge, id}};
    while (edge.holder != kNull) {
      id = edge.holder;
      edge = visits_[id].edge;
      steps.emplace_back(edge, id);
    }
    std::vector<std::string> path;
    for (std::size_t left = steps.size(); left-- > 0;) {
      if (path.size() == kStepsAtEachEnd && left > kStepsAtEachEnd) {
        path.push_back(fmt::format("... {} more steps ...", left + 1 - kStepsAtEachEnd));
        left = kStepsAtEachEnd - 1;
      }
      path.push_back(fmt::format("{} -> {}", name_of(steps[left].first), model.describe(steps[left].second)));
    }
    return path;
  }

  [[noreturn]] void fail(const char* problem, Object object, Edge edge, Mismatch mismatch) const {
    throw Fault{problem, model.describe(object.id), object.ref.address(), std::move(mismatch),
                path_to(object.id, edge)};
  }
  [[noreturn]] void fail(const char* problem, Id id, Mismatch mismatch) const {
    fail(problem, {visits_[id].object, id}, visits_[id].edge, std::move(mismatch));
  }

  Wave wave_ = Wave::kStrong;
  std::vector<Visit> visits_;  ///< By Id.
  std::vector<Id> reached_;
  std::size_t scanned_ = 0;
  std::size_t hashed_ = 0;
  std::vector<Id> intact_;   ///< References that have a target on both sides.
  std::vector<Id> cleared_;  ///< Those that have one only in the model.
  bool met_cleared_soft_reference_ = false;
  std::unordered_multimap<Id, Id> ephemerons_by_key_;  ///< Those that were met before their keys.
};

}  // namespace

std::string text_of(const Fault& fault) {
  std::string text = fault.problem;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("\n{:<10}{}", label, value);
  };
  add("object:", fault.object + (fault.address ? fmt::format(" at {:#x}", fault.address.bits) : ""));
  add("expected:", fault.mismatch.expected);
  add("found:", fault.mismatch.found);
  for (const std::string& step : fault.path) add(&step == fault.path.data() ? "path:" : "", step);
  return text;
}

Findings compare(const Sides& sides, Deaths due) {
  sides.inspector.forget_what_is_readable();
  try {
    return {.revived = Comparison{sides}.run(due)};
  } catch (const Fault& fault) {
    return {.fault = fault};
  }
}

}  // namespace gclab::bench::conformance
