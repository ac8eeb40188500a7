#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/counters/heap_counters.hpp>
#include <gclab/collectors/hotspot/logs/log_parts.hpp>
#include <gclab/core/object/header.hpp>

namespace gclab::detail {
namespace {

constexpr std::uint64_t kTicksPerSecond = 1'000'000'000;
constexpr std::size_t kLongestCause = 80;

std::uint64_t ticks_of(double seconds) { return std::llround(seconds * kTicksPerSecond); }

std::uint64_t percent_of(double share) {
  return static_cast<std::uint64_t>(std::clamp(share, 0.0, 1.0) * 100);
}

/// Lowest first.
std::vector<const SpaceUsage*> spaces_in(const HeapUsage& usage, bool (*is_wanted)(SpaceRole)) {
  std::vector<const SpaceUsage*> spaces;
  for (const SpaceUsage& space : usage.spaces) {
    if (is_wanted(space.role)) spaces.push_back(&space);
  }
  std::ranges::sort(spaces, {}, [](const SpaceUsage* space) { return space->range.start; });
  return spaces;
}

bool is_survivor(SpaceRole role) {
  return role == SpaceRole::kFrom || role.counts_as == CountsAs::kCopyReserve;
}
bool is_eden(SpaceRole role) { return role.counts_as == CountsAs::kYoung && !is_survivor(role); }

}  // namespace

/// A heap's spaces, sorted into HotSpot's.
struct HeapCounters::Layout {
  explicit Layout(const HeapUsage& usage)
      : young{extent_of(spaces_in(usage, [](SpaceRole role) { return is_eden(role) || is_survivor(role); }))},
        eden{extent_of(spaces_in(usage, is_eden))},
        old{extent_of(spaces_in(usage, [](SpaceRole role) { return role.counts_as == CountsAs::kOld; }))},
        permanent{
            extent_of(spaces_in(usage, [](SpaceRole role) { return role.counts_as == CountsAs::kApart; }))} {
    const auto spaces = spaces_in(usage, is_survivor);
    for (std::size_t index = 0; index < std::min(spaces.size(), survivors.size()); ++index)
      survivors[index] = extent_of({spaces[index]});
  }

  static Extent extent_of(const std::vector<const SpaceUsage*>& spaces) {
    Extent extent;
    const SpaceUsage* below = nullptr;
    for (const SpaceUsage* space : spaces) {
      const bool same_generation = below != nullptr && below->generation == space->generation;
      if (!same_generation) extent.reserved += space->generation.size();
      extent.capacity += space->range.size();
      // A sample may have read the end before a mutator expanded the space, and the top after.
      extent.used += std::min(space->used(), space->range.size());
      below = space;
    }
    return extent;
  }

  Extent young;
  Extent eden;
  Extent old;
  Extent permanent;
  std::array<Extent, 2> survivors{};
};

HeapCounters::HeapCounters(const HeapSizes& sizes, const HeapUsage& initial,
                           std::chrono::system_clock::time_point born) {
  data_.add_constant("sun.os.hrt.frequency", PerfData::Units::kHertz, kTicksPerSecond);
  clock_ = data_.add("sun.os.hrt.ticks", PerfData::Units::kTicks, PerfData::Variability::kMonotonic);
  // For its time stamps, JDK 25's jstat reads this in place of the ticks.
  data_.add_constant("sun.rt.createVmBeginTime", PerfData::Units::kNone,
                     born.time_since_epoch() / std::chrono::milliseconds{1});
  // A pause is reported when it is over, so no collection is ever under way.
  data_.add_text("sun.gc.cause", "No GC", kLongestCause);
  last_cause_ = data_.add_text("sun.gc.lastCause", "No GC", kLongestCause);
  young_collector_ = add_collector(0, sizes.young_name.empty() ? sizes.collector : sizes.young_name);
  old_collector_ = add_collector(1, sizes.old_name.empty() ? sizes.collector : sizes.old_name);
  // Remarks and cleanups, which later JDKs show as CGC.
  if (initial.regions || (initial.is_scattered && sizes.conc_gc_threads > 0))
    cycle_collector_ = add_collector(2, sizes.collector + " concurrent cycle pauses");

  const Layout layout{initial};
  add_spaces(sizes, layout);
  add_policy(sizes, layout);
  record(initial);
}

PerfData::Number HeapCounters::add_size(const std::string& name, Bytes value) {
  return data_.add(name, PerfData::Units::kBytes, PerfData::Variability::kVariable, value.count);
}

HeapCounters::OfGeneration HeapCounters::add_generation(const std::string& prefix, Bytes minimum) {
  data_.add_constant(prefix + "minCapacity", PerfData::Units::kBytes, minimum.count);
  // The maximum is no constant here, since the boundary between the generations may move.
  return {add_size(prefix + "maxCapacity"), add_size(prefix + "capacity")};
}

HeapCounters::OfGeneration HeapCounters::add_generation(unsigned index, const char* name, unsigned spaces,
                                                        Bytes minimum) {
  const std::string prefix = fmt::format("sun.gc.generation.{}.", index);
  data_.add_constant(prefix + "name", name);
  data_.add_constant(prefix + "spaces", PerfData::Units::kNone, spaces);
  return add_generation(prefix, minimum);
}

HeapCounters::OfSpace HeapCounters::add_space(unsigned generation, unsigned index, const char* name,
                                              Bytes initial, Bytes maximum) {
  const std::string prefix = fmt::format("sun.gc.generation.{}.space.{}.", generation, index);
  data_.add_constant(prefix + "name", name);
  data_.add_constant(prefix + "initCapacity", PerfData::Units::kBytes, initial.count);
  return {add_size(prefix + "maxCapacity", maximum), add_size(prefix + "capacity"),
          add_size(prefix + "used")};
}

HeapCounters::OfCollector HeapCounters::add_collector(unsigned index, const std::string& name) {
  using enum PerfData::Units;
  using enum PerfData::Variability;
  const std::string prefix = fmt::format("sun.gc.collector.{}.", index);
  data_.add_constant(prefix + "name", name);
  return {data_.add(prefix + "invocations", kEvents, kMonotonic),
          data_.add(prefix + "time", kTicks, kMonotonic),
          data_.add(prefix + "lastEntryTime", kTicks, kVariable),
          data_.add(prefix + "lastExitTime", kTicks, kVariable)};
}

void HeapCounters::add_spaces(const HeapSizes& sizes, const Layout& initial) {
  // G1 and a plug-in's whole collector lay the heap out as they like, whatever the sizes say.
  const bool as_sized = !sizes.young_name.empty() && sizes.region_size == 0_B;
  const auto minimum = [&](const SizeRange& range, const Extent& generation) {
    return as_sized ? std::min(range.minimum, generation.capacity) : generation.capacity;
  };

  young_ = add_generation(0, "new", 3, minimum(sizes.young, initial.young));
  eden_ = add_space(0, 0, "eden", initial.eden.capacity, as_sized ? sizes.eden_max : initial.eden.reserved);
  for (unsigned index = 0; index < survivors_.size(); ++index) {
    const Extent& survivor = initial.survivors[index];
    survivors_[index] = add_space(0, 1 + index, index == 0 ? "s0" : "s1", survivor.capacity,
                                  as_sized ? sizes.survivor_max : survivor.reserved);
  }
  old_ = add_generation(1, "old", 1, minimum(sizes.old, initial.old));
  old_space_ = add_space(1, 0, "old", initial.old.capacity, initial.old.reserved);

  // JDK 7's jstat looks for the permanent generation, and later ones for Metaspace. Both show the same.
  const Bytes least_permanent = minimum(sizes.apart, initial.permanent);
  permanent_ = add_generation(2, "perm", 1, least_permanent);
  permanent_space_ = add_space(2, 0, "perm", initial.permanent.capacity, initial.permanent.reserved);
  metaspace_ = add_generation("sun.gc.metaspace.", least_permanent);
  metaspace_used_ = add_size("sun.gc.metaspace.used");
  add_generation("sun.gc.compressedclassspace.", 0_B);
  add_size("sun.gc.compressedclassspace.used");
}

void HeapCounters::add_policy(const HeapSizes& sizes, const Layout& initial) {
  using enum PerfData::Units;
  using enum PerfData::Variability;
  const std::string prefix = "sun.gc.policy.";
  data_.add_constant(prefix + "name", sizes.collector);
  data_.add_constant(prefix + "collectors", kNone, 2);
  data_.add_constant(prefix + "generations", kNone, 3);
  data_.add_constant(prefix + "maxTenuringThreshold", kNone, sizes.max_tenuring_threshold);
  // A JVM too calls its costs ticks, though they are percentages.
  policy_ = {.tenuring_threshold =
                 data_.add(prefix + "tenuringThreshold", kNone, kVariable, sizes.max_tenuring_threshold),
             .desired_survivor_size = add_size(prefix + "desiredSurvivorSize"),
             .eden_size = add_size(prefix + "edenSize", initial.eden.capacity),
             .young_capacity = add_size(prefix + "youngCapacity"),
             .old_capacity = add_size(prefix + "oldCapacity"),
             .young_cost = data_.add(prefix + "minorGcCost", kTicks, kVariable),
             .full_cost = data_.add(prefix + "majorGcCost", kTicks, kVariable),
             .mutator_cost = data_.add(prefix + "mutatorCost", kTicks, kVariable),
             .survived = add_size(prefix + "avgSurvivedPaddedAvg"),
             .promoted = add_size(prefix + "avgPromotedPaddedAvg")};

  data_.add_constant("sun.gc.generation.0.agetable.size", kNone, Header::kMaxAge + 1);
  for (unsigned age = 0; age <= Header::kMaxAge; ++age)
    bytes_by_age_.push_back(add_size(fmt::format("sun.gc.generation.0.agetable.bytes.{:02}", age)));
}

void HeapCounters::set_clock(double uptime_seconds) { data_.set(clock_, ticks_of(uptime_seconds)); }

void HeapCounters::set(const OfGeneration& generation, const Extent& extent) {
  data_.set(generation.max_capacity, extent.reserved.count);
  data_.set(generation.capacity, extent.capacity.count);
}

void HeapCounters::set(const OfSpace& space, const Extent& extent) {
  // Once the boundary has moved, a young space may outgrow the maximum that the flags gave it.
  data_.set(space.max_capacity,
            std::max<std::uint64_t>(data_.get(space.max_capacity), extent.capacity.count));
  data_.set(space.capacity, extent.capacity.count);
  data_.set(space.used, extent.used.count);
}

void HeapCounters::record(const HeapUsage& usage) {
  const Layout layout{usage};
  set(young_, layout.young);
  set(eden_, layout.eden);
  set(survivors_[0], layout.survivors[0]);
  set(survivors_[1], layout.survivors[1]);
  set(old_, layout.old);
  set(old_space_, layout.old);
  data_.set(old_space_.max_capacity, layout.old.reserved.count);
  set(permanent_, layout.permanent);
  set(permanent_space_, layout.permanent);
  set(metaspace_, layout.permanent);
  data_.set(metaspace_used_, layout.permanent.used.count);
  data_.set(policy_.young_capacity, usage.young_capacity().count);
  data_.set(policy_.old_capacity, usage.old_capacity().count);
}

void HeapCounters::record(const PauseEvent& pause) {
  for (const CollectionEvent& collection : without_skipped(pause.collections)) {
    count(collection);
    record_tenuring(collection);
    record(collection.sizing);
  }
  if (!pause.collections.empty()) record(settled(pause.collections.back()));
}

void HeapCounters::count(const CollectionEvent& collection) {
  // As in JDK 8, the initial mark and the remark of CMS each count as a collection of the old generation.
  const bool counts_apart = cycle_collector_ && collection.kind != CollectionKind::kFull;
  const OfCollector& collector = collection.kind.is_young ? young_collector_
                                 : counts_apart           ? *cycle_collector_
                                                          : old_collector_;
  data_.set(collector.invocations, data_.get(collector.invocations) + 1);
  data_.set(collector.time, data_.get(collector.time) + ticks_of(collection.seconds));
  data_.set(collector.last_entry, ticks_of(collection.start_seconds));
  data_.set(collector.last_exit, ticks_of(collection.start_seconds + collection.seconds));
  data_.set(last_cause_, name_of(collection.cause));
}

void HeapCounters::record_tenuring(const CollectionEvent& collection) {
  if (!collection.tenuring_threshold) return;
  data_.set(policy_.tenuring_threshold, *collection.tenuring_threshold);
  if (!collection.tenuring) {
    // Without an age table, all of a survivor space is there to be filled.
    data_.set(policy_.desired_survivor_size, settled(collection).capacity(SpaceRole::kTo).count);
    return;
  }
  data_.set(policy_.desired_survivor_size, collection.tenuring->desired_survivor_size.count);
  const std::vector<Bytes>& by_age = collection.tenuring->bytes_by_age;
  for (std::size_t age = 0; age < bytes_by_age_.size(); ++age)
    data_.set(bytes_by_age_[age], age < by_age.size() ? by_age[age].count : 0);
}

void HeapCounters::record(const SizingReport& sizing) {
  for (const SizingDecision& decision : sizing.decisions) {
    // What is decided for the old generation and the boundary shows in their capacities.
    const std::string_view subject = decision.subject;
    if (subject == "eden") data_.set(policy_.eden_size, decision.to);
    if (subject == "survivor") data_.set(policy_.desired_survivor_size, decision.to);
    if (subject == "tenuring_threshold") data_.set(policy_.tenuring_threshold, decision.to);
  }
  if (!sizing.inputs) return;
  const SizingInputs& inputs = *sizing.inputs;
  data_.set(policy_.young_cost, percent_of(inputs.young_cost));
  data_.set(policy_.full_cost, percent_of(inputs.full_cost));
  data_.set(policy_.mutator_cost, percent_of(1 - inputs.young_cost - inputs.full_cost));
  data_.set(policy_.survived, inputs.survived.count);
  data_.set(policy_.promoted, inputs.promoted.count);
}

}  // namespace gclab::detail
