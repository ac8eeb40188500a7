#include <algorithm>
#include <utility>

#include <gclab/core/base/check.hpp>
#include <gclab/core/mutator/weak_tables.hpp>

namespace gclab::detail {

void WeakTables::add_finalizable(Ref object, std::uint64_t queue) {
  GCLAB_CHECK(object, "null cannot be finalized");
  const std::scoped_lock lock{tables_};
  add({object, queue});
}

std::uint64_t WeakTables::open_queue() {
  const std::scoped_lock lock{tables_};
  queues_.try_emplace(++queues_opened_);
  return queues_opened_;
}

void WeakTables::close_queue(std::uint64_t queue) {
  const std::scoped_lock lock{tables_};
  queues_.erase(queue);
}

Ref WeakTables::dequeue(std::uint64_t queue) {
  const std::scoped_lock lock{tables_};
  auto& [objects, taken] = queues_.at(queue);
  if (taken == objects.size()) return {};
  const Ref object = barrier_.pass(objects[taken++]);
  if (2 * taken >= objects.size()) {
    objects.erase(objects.begin(), objects.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken, 0)));
  }
  return object;
}

void WeakTables::list(RootSet& roots) {
  for (auto& [id, queue] : queues_) roots.add(std::span{queue.objects}.subspan(queue.taken));
}

void WeakTables::defer_queued() { passing_queue_ = passed_ = 0; }

bool WeakTables::pass_queued(std::size_t most) {
  const auto open = queues_.lower_bound(passing_queue_);
  if (open == queues_.end()) return false;
  if (std::exchange(passing_queue_, open->first) != open->first) passed_ = 0;
  auto& [objects, taken] = open->second;
  while (taken + passed_ < objects.size()) {
    if (most-- == 0) return true;
    barrier_.pass(objects[objects.size() - ++passed_]);
  }
  ++passing_queue_;
  passed_ = 0;
  return true;
}

void WeakTables::enqueue(std::uint64_t queue, Ref object) {
  if (const auto open = queues_.find(queue); open != queues_.end()) open->second.objects.push_back(object);
}

std::vector<WeakTables::Finalizable> WeakTables::take_dead_finalizable(std::span<const Span> condemned,
                                                                       Survivor survivor) {
  std::vector<Finalizable> dead;
  // The live keep their old addresses until sweep().
  update(condemned, [&](Finalizable entry) {
    if (survivor(entry.object)) return entry.object;
    if (queues_.contains(entry.queue)) dead.push_back(entry);
    return Ref{};
  });
  return dead;
}

void WeakTables::sweep(std::span<const Span> condemned, Survivor survivor) {
  update(condemned, [&](Finalizable entry) { return survivor(entry.object); });
}

void WeakTables::update(std::span<const Span> condemned, FunctionRef<Ref(Finalizable)> follow) {
  std::vector<Finalizable> moved;
  for (const Span range : condemned) {
    const auto leaves = [&](Finalizable entry) {
      const Ref now = range.contains(entry.object.address()) ? follow(entry) : entry.object;
      if (now && now != entry.object) moved.push_back({now, entry.queue});
      return now != entry.object;
    };
    auto bucket = finalizable_.lower_bound(align_down(range.start, kGrain));
    while (bucket != finalizable_.end() && bucket->first < range.end) {
      std::erase_if(bucket->second, leaves);
      bucket = bucket->second.empty() ? finalizable_.erase(bucket) : std::next(bucket);
    }
  }
  for (const Finalizable entry : moved) add(entry);
}

}  // namespace gclab::detail
