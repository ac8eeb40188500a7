#include <algorithm>
#include <optional>

#include <gclab/bench/recording/script/timetable.hpp>

namespace gclab::bench::recording {
namespace {

/// The objects that die together, since their paths all pass through one slot or root that changes.
struct Grave {
  double bytes = 0;
  double recent_bytes = 0;  ///< Of those that one snapshot alone has seen.
  double weighted_phases = 0;
  std::optional<std::uint32_t> moment;  ///< Of that change.
};

class Graves {
 public:
  explicit Graves(const Step& step) : step_{step}, numbers_(step.before.to.size()), graves_(1) {
    for (const Id id : step.interval.deaths) {
      const ShadowObject& object = step.heap[id];
      const auto bytes = static_cast<double>(object.bytes);
      const std::uint32_t number = number_of(id);
      graves_[number].bytes += bytes;
      graves_[number].weighted_phases += bytes * object.phase;
      if (object.interval + 1 == step.number) graves_[number].recent_bytes += bytes;
    }
  }

  /// When its grave has lived a whole number of intervals.
  std::uint32_t due_moment(Id id) const {
    const Grave& grave = graves_[numbers_[id]];
    const auto phase = static_cast<float>(grave.weighted_phases / grave.bytes);
    return static_cast<std::uint32_t>(std::ranges::upper_bound(step_.phases, phase) - step_.phases.begin());
  }
  bool is_mostly_recent(Id id) const {
    const Grave& grave = graves_[numbers_[id]];
    return 2 * grave.recent_bytes > grave.bytes;
  }

  /// For a change that has its moment, and whose old value dies.
  void heed(const Change& change) {
    if (step_.is_last_step_to_old_value(change)) graves_[numbers_[change.old_value]].moment = change.moment;
  }
  std::uint32_t moment_of_death(Id id) const { return graves_[numbers_[id]].moment.value_or(due_moment(id)); }

 private:
  std::uint32_t number_of(Id id) {
    const auto parent = [&](Id child) { return step_.before.to[child].parent; };
    Id top = id;
    while (numbers_[top] == 0 && step_.dies(parent(top))) top = parent(top);
    if (numbers_[top] == 0) {
      numbers_[top] = static_cast<std::uint32_t>(graves_.size());
      graves_.emplace_back();
    }
    for (; id != top; id = parent(id)) numbers_[id] = numbers_[top];
    return numbers_[top];
  }

  const Step& step_;
  std::vector<std::uint32_t> numbers_;  ///< By Id. 0 is none.
  std::vector<Grave> graves_;
};

}  // namespace

std::vector<Change> timetable(const Step& step, std::vector<Change> changes) {
  // These the JVM's collector has cleared, and the replay's is to.
  std::erase_if(changes, [&](const Change& change) {
    const Strength strength = step.heap[change.holder].strength_of(change.slot);
    return change.value == kNull && step.dies(change.old_value) && strength != Strength::kStrong &&
           strength != Strength::kSoft;
  });
  for (const Id root : step.before.roots) {
    if (step.dies(root)) changes.push_back({kNull, 0, kNull, root});
  }

  Graves graves{step};
  std::vector<Change*> unplaced;
  std::vector<Change*> of_the_dying;
  for (Change& change : changes) {
    for (const Id id : {change.holder, change.value}) {
      if (step.is_new(id)) change.moment = std::max(change.moment, step.heap[id].moment);
    }
    if (step.dies(change.holder)) {
      of_the_dying.push_back(&change);
    } else if (step.dies(change.old_value)) {
      // An old object that a new one replaces dies as that is born. A recent one stands for many unseen ones.
      if (change.moment == 0 || graves.is_mostly_recent(change.old_value))
        change.moment = std::max(change.moment, graves.due_moment(change.old_value));
      graves.heed(change);
    } else if (change.moment == 0) {
      unplaced.push_back(&change);
    }
  }
  for (Change* const change : of_the_dying) change->moment = graves.moment_of_death(change->holder);
  for (std::size_t index = 0; index < unplaced.size(); ++index)
    unplaced[index]->moment =
        static_cast<std::uint32_t>((2 * index + 1) * step.phases.size() / (2 * unplaced.size()));
  std::ranges::stable_sort(changes, {}, &Change::moment);
  return changes;
}

}  // namespace gclab::bench::recording
