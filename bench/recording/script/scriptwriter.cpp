#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/bench/recording/script/scriptwriter.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::recording {
namespace {

/// Threads allocate from buffers of their own, so one's objects lie together, however finely they took turns.
void gather_by_thread(std::span<Birth> births) {
  constexpr std::size_t kWindow = 2048;
  for (std::size_t first = 0; first < births.size(); first += kWindow) {
    const std::span window = births.subspan(first, std::min(kWindow, births.size() - first));
    if (!std::ranges::is_sorted(window, {}, &Birth::thread))
      std::ranges::stable_sort(window, {}, &Birth::thread);
  }
}

}  // namespace

void Scriptwriter::add(Shape shape) {
  if (shapes_.size() == kMaxShapes)
    throw ConfigError{fmt::format("the program has over {} classes, which is the limit", kMaxShapes)};
  shapes_.push_back(std::move(shape));
}

void Scriptwriter::add(Interval interval) {
  ++intervals_;
  gather_by_thread(interval.births);
  const std::vector<float> phases = add_births(interval);
  std::vector<Change> changes = add_stores(interval);
  Paths after = find_paths(heap_, paths_, interval);
  const Step step{heap_, paths_, after, interval, intervals_, phases};
  changes = timetable(step, std::move(changes));

  registers_.plan(step, changes);
  std::size_t born = 0;
  for (const Change& change : changes) {
    while (born < change.moment) write(interval.births[born++], interval.is_born_old);
    write(change);
  }
  while (born < interval.births.size()) write(interval.births[born++], interval.is_born_old);
  write_ending(interval.ending, after.digest);

  summary_.stores += changes.size() - std::ranges::count(changes, kNull, &Change::holder);
  if (after.strong_bytes > summary_.peak_live.count) {
    summary_.peak_live = {after.strong_bytes};
    summary_.allocated_at_peak = summary_.allocated;
  }
  for (const Id id : interval.deaths) heap_[id] = {};
  paths_ = std::move(after);
}

/// Returns the phases.
std::vector<float> Scriptwriter::add_births(const Interval& interval) {
  std::uint64_t total = 0;
  for (const Birth& birth : interval.births) total += shapes_[birth.shape].layout.bytes(birth.length);
  summary_.objects += interval.births.size();
  summary_.allocated += Bytes{total};
  weighted_resolutions_ += static_cast<double>(total) * static_cast<double>(interval.resolution);

  std::vector<float> phases;
  std::uint64_t so_far = 0;
  for (const Birth& birth : interval.births) {
    const Layout& layout = shapes_[birth.shape].layout;
    const std::uint64_t bytes = layout.bytes(birth.length);
    so_far += bytes;
    phases.push_back(static_cast<float>(so_far) / static_cast<float>(total));
    summary_.threads = std::max<std::uint64_t>(summary_.threads, birth.thread + 1);
    if (birth.id == kNull) {
      summary_.unlinked += Bytes{bytes};
      continue;
    }
    if (birth.id >= heap_.size()) heap_.resize(birth.id + 1);
    const std::uint32_t slots = layout.slots(birth.length);
    if (layout.form != Form::kReferenceArray) last_stamp_ = next_stamp(last_stamp_);
    heap_[birth.id] = {
        .bytes = bytes,
        .targets = slots > 0 ? std::make_unique<Id[]>(slots) : nullptr,
        .shape = birth.shape,
        .length = birth.length,
        .slot_count = slots,
        .identity = layout.form == Form::kReferenceArray ? identity_of_references(slots) : last_stamp_,
        .interval = intervals_,
        .moment = static_cast<std::uint32_t>(phases.size()),
        .phase = phases.back(),
        .strength = layout.strength};
  }
  return phases;
}

std::vector<Change> Scriptwriter::add_stores(const Interval& interval) {
  std::vector<Change> changes;
  for (const auto& [holder, slot, value] : interval.stores)
    changes.push_back({holder, slot, value, std::exchange(heap_[holder].targets[slot], value)});
  return changes;
}

void Scriptwriter::write(const Birth& birth, bool is_old) {
  if (std::exchange(output_.thread, birth.thread) != birth.thread)
    output_.begin(Operation::kThread).number(birth.thread);
  const bool is_kept = birth.id != kNull;
  if (is_kept && is_old) {
    ScriptEncoder& operands = output_.begin(Operation::kAllocateOld);
    operands.number(birth.shape);
    operands.number(birth.length);
    return operands.target(registers_.assign(birth.id));
  }
  ScriptEncoder& operands =
      output_.begin(Operation{static_cast<std::uint32_t>(Operation::kAllocate) + 2 * birth.shape + is_kept});
  if (shapes_[birth.shape].layout.is_array()) operands.number(birth.length);
  if (is_kept) operands.target(registers_.assign(birth.id));
}

void Scriptwriter::write(const Change& change) {
  registers_.rescue_what_is_behind(change);
  if (change.holder != kNull) {
    const std::uint32_t holder = registers_.fetch(change.holder);
    const std::uint32_t value = registers_.fetch(change.value);
    const Strength strength = heap_[change.holder].strength_of(change.slot);
    const Operation store = strength == Strength::kStrong ? Operation::kStore : Operation::kRefer;
    ScriptEncoder& operands = output_.begin(change.value == kNull ? Operation::kErase : store);
    operands.source(holder);
    operands.slot(change.slot);
    if (change.value != kNull) operands.source(value);
    if (change.value != kNull && store == Operation::kRefer)
      operands.number(static_cast<std::uint32_t>(strength));
  }
  registers_.release_after(change);
}

void Scriptwriter::write_ending(Ending ending, std::uint64_t digest) {
  const std::uint32_t roots = registers_.settle();
  ScriptEncoder& operands = output_.begin(Operation::kSnapshot);
  operands.number(roots);
  for (const std::uint64_t number : {summary_.allocated.count, output_.trail, digest})
    operands.wide_number(number);
  if (ending != Ending::kExit) ++summary_.snapshots;
  if (ending != Ending::kExplicitCollection) return;
  output_.begin(Operation::kCollect);
  ++summary_.explicit_collections;
}

void Scriptwriter::finish(std::string java, int exit_status) {
  output_.flush();
  summary_.java = std::move(java);
  summary_.exit_status = exit_status;
  const auto bytes = static_cast<double>(std::max(summary_.allocated, 1_B).count);
  summary_.resolution = {static_cast<std::size_t>(std::round(weighted_resolutions_ / bytes))};
  write_contents(file_, summary_, shapes_);
}

}  // namespace gclab::bench::recording
