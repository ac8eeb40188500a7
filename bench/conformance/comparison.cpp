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

class Comparison : Sides {
 public:
  explicit Comparison(const Sides& sides) : Sides{sides}, visits_(model.id_limit()) {}

  Object run(Deaths due) {
    inspector.forget_what_is_readable();
    const Ref shared = roots.shared().array.get();
    if (auto mismatch = inspector.check_shape(shared, roots.shared().header))
      throw Fault{std::move(*mismatch), "the array that the mutators share", shared.address(), {"a Global"}};
    for (std::uint32_t root = 0; root < RootTable::kCount; ++root)
      reach({roots.get(root), model.roots[root]}, {kNull, root});
    scan_reached();

    wave_ = Wave::kSoft;
    follow_references(0, [](Kind kind) { return kind == Kind::kSoft; });
    const std::size_t held_references = intact_.size();

    wave_ = Wave::kQueue;
    const Object revived = empty_queue();
    follow_references(held_references, [](Kind) { return true; });
    // A soft reference may have been cleared by a later and lesser collection than the one that was due.
    if (due == Deaths::kAll && !met_cleared_soft_reference_) check_deaths(held_references);

    wave_ = Wave::kWeak;
    follow_references(0, [](Kind) { return true; });
    for (const Id reference : cleared_) accept_clearing(reference);
    inspector.queues_late() && due != Deaths::kAll ? note_unheld() : check_queued();
    check_overlaps();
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

  void reach(Object object, Edge edge) {
    if (!object.ref && object.id == kNull) return;
    if (object.id != kNull && !object) {
      if (auto mismatch = inspector.check_immediate(object)) fail(object, edge, std::move(*mismatch));
      return;
    }
    Visit& visit = visits_[object.id];
    Node& node = model[object.id];
    if (is_reached(object.id) && visit.object == object.ref) return;
    if (auto mismatch = inspector.check_shape(object.ref, node.header, node.hash)) {
      // Another thread may have copied it since the slot was read. A root has no barrier to lead there.
      if (const Ref copy = inspector.current(object.ref); copy != object.ref && edge.holder != kNull)
        return reach({copy, object.id}, edge);
      fail(object, edge, std::move(*mismatch));
    }
    if (is_reached(object.id)) {
      if (inspector.current(visit.object) == object.ref) return;
      fail(object, edge, {"an object is at two addresses", place_of(object.id), "a second copy"});
    }
    if (auto mismatch = inspector.note_address(object.ref, node)) fail(object, edge, std::move(*mismatch));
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

  void scan_plain(Id id) {
    if (auto mismatch = inspector.check_data(visits_[id].object, model[id])) fail(id, std::move(*mismatch));
    for (std::size_t index = 0; index < model[id].links.size(); ++index) reach_slot(id, index);
  }

  void scan_reference(Id id) {
    const Kind kind = model[id].header.kind();
    if (!is_object(target_of(id))) {
      empty_references_.push_back(id);
      check_cleared(id);
    } else if (inspector.is_cleared(visits_[id].object)) {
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
      if (node.is_finalizable() && visits_[object.id].wave <= Wave::kSoft && !node.was_unheld)
        fail(object.id, {"a reachable object was finalized", "not on the queue", "on the queue"});
      reach(object, {kNull, Edge::kQueue});
      if (node.is_finalizable()) {
        revived = object;
      } else if (inspector.slot(taken, kReferentSlot)) {
        fail(object.id, {"a reference is on its queue too early", "cleared", "not cleared"});
      }
      node.awaited = node.was_unheld = false;
    }
    return revived;
  }

  Id identify_queued(Ref taken) {
    std::optional<std::string> obstacle = inspector.obstacle_at(taken);
    if (!obstacle) {
      if (const auto entry = model.awaited.extract(mutator.identity_hash(taken))) return entry.mapped();
      obstacle = describe(header_of(taken)) + ", which was queued before or has lost its identity hash";
    }
    throw Fault{{"the queue holds a stranger", "an object that was registered with the queue", *obstacle},
                "unknown",
                taken.address(),
                {"the queue"}};
  }

  void check_deaths(std::size_t held_references) {
    for (const Id reference : std::span{intact_}.first(held_references)) {
      if (is_reached(target_of(reference))) continue;
      fail(reference, {"a full collection did not clear a reference to a dead object",
                       "cleared, since nothing keeps " + model.describe(target_of(reference)) + " alive",
                       fmt::format("a target at {:#x}",
                                   inspector.slot(visits_[reference].object, kReferentSlot).address().bits)});
    }
    for (const auto& [hash, id] : model.awaited) {
      if (!model[id].is_finalizable() || is_reached(id)) continue;
      throw Fault{{"a full collection did not finalize a dead object", "on the queue", "not on the queue"},
                  model.describe(id)};
    }
  }

  /// The last wave whose objects a reference of this kind must not let go of.
  Wave binding_wave(const Node& reference) const {
    const Kind kind = reference.header.kind();
    return kind == Kind::kSoft ? Wave::kStrong : kind == Kind::kWeak ? Wave::kSoft : Wave::kWeak;
  }

  void accept_clearing(Id id) {
    Node& reference = model[id];
    const Id target = target_of(id);
    // One that was out of sight may have been cleared long ago, before finalization revived its target.
    if (reference.last_seen == model.comparisons && visits_[target].wave <= binding_wave(reference))
      fail(id, {"a reference was cleared while its target is reachable", "a target at " + place_of(target),
                "null"});
    std::ranges::fill(reference.links, kNull);
    check_cleared(id);
    empty_references_.push_back(id);
  }

  void check_cleared(Id id) {
    // Its slots may be cleared only later, but a mutator can no longer read them.
    if (inspector.has_lapsed(visits_[id].object)) return;
    reach_slot(id, kReferentSlot);
    reach_slot(id, kValueSlot);
  }

  void check_queued() const {
    for (const Id id : empty_references_) {
      if (model[id].awaited)
        fail(id, {"a cleared reference was not queued", "on the queue", "not on the queue"});
    }
  }

  /// An ephemeron may give such an object back to the mutator before it turns up on the queue.
  void note_unheld() {
    for (const auto& [hash, id] : model.awaited) model[id].was_unheld |= visits_[id].wave > Wave::kSoft;
  }

  void check_overlaps() {
    std::vector<std::pair<std::uintptr_t, Id>> by_address;
    by_address.reserve(reached_.size());
    for (const Id id : reached_) by_address.emplace_back(visits_[id].object.address().bits, id);
    std::sort(by_address.begin(), by_address.end());
    model.extents.clear();
    for (Id lower = kNull; const auto& [start, id] : by_address) {
      if (lower != kNull && model.extents.back().end.bits > start)
        fail(id,
             {"two objects overlap", "memory of its own", model.describe(lower) + " at " + place_of(lower)});
      model.extents.push_back(Span::of({start}, model[id].header.size()));
      lower = id;
    }
  }

  std::string place_of(Id id) const {
    return fmt::format("{:#x}, as by {}", visits_[id].object.address().bits,
                       fmt::join(path_to(id, visits_[id].edge), ", "));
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

  [[noreturn]] void fail(Object object, Edge edge, Mismatch mismatch) const {
    Fault fault{std::move(mismatch), model.describe(object.id), object.ref.address(),
                path_to(object.id, edge)};
    if (const Node& node = model[object.id];
        edge.holder != kNull && node.last_store == edge && !is_reached(object.id)) {
      fault.store =
          node.was_heard
              ? "before_store() heard of it; was it logged, and the log flushed?"
              : "the store filter did not pass it, which matters unless the barrier logs old values";
    }
    throw Fault{std::move(fault)};
  }
  [[noreturn]] void fail(Id id, Mismatch mismatch) const {
    fail({visits_[id].object, id}, visits_[id].edge, std::move(mismatch));
  }

  Wave wave_ = Wave::kStrong;
  std::vector<Visit> visits_;  ///< By Id.
  std::vector<Id> reached_;
  std::size_t scanned_ = 0;
  std::vector<Id> intact_;  ///< References that have a target on both sides.
  std::vector<Id> empty_references_;
  std::vector<Id> cleared_;  ///< Those that have one only in the model.
  bool met_cleared_soft_reference_ = false;
  std::unordered_multimap<Id, Id> ephemerons_by_key_;  ///< Those that were met before their keys.
};

}  // namespace

Object compare(const Sides& sides, Deaths due) { return Comparison{sides}.run(due); }

}  // namespace gclab::bench::conformance
