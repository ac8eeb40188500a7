#include <algorithm>
#include <utility>

#include <gclab/core/check.hpp>
#include <gclab/core/detail/weak_tables.hpp>

namespace gclab::detail {

const std::uint64_t* AddressTable::find(Ref object) const {
  for (const Entries* entries : {&recent_, &settled_}) {
    if (const auto entry = entries->find(object.address().bits); entry != entries->end())
      return &entry->second;
  }
  return nullptr;
}

void AddressTable::sweep(Span condemned, FunctionRef<Ref(Ref, std::uint64_t)> survivor) {
  Entries swept = std::exchange(recent_, {});
  if (settled_hull_.start < condemned.end && condemned.start < settled_hull_.end) {
    swept.merge(settled_);
    settled_hull_ = {};
  }
  while (!swept.empty()) {
    auto entry = swept.extract(swept.begin());
    Address at{entry.key()};
    if (condemned.contains(at)) at = survivor(Ref::at(at), entry.mapped()).address();
    if (!at) continue;
    entry.key() = at.bits;
    if (condemned.contains(at)) {
      recent_.insert(std::move(entry));
    } else {
      settled_hull_ = {settled_.empty() ? at : std::min(settled_hull_.start, at),
                       std::max(settled_hull_.end, at + kWord)};
      settled_.insert(std::move(entry));
    }
  }
}

std::uint32_t WeakTables::identity_hash(Ref object) {
  GCLAB_CHECK(object, "null has no identity hash");
  const std::scoped_lock lock{tables_};
  if (const std::uint64_t* known = hashes_.find(object)) return static_cast<std::uint32_t>(*known);
  // Marsaglia's xorshift: never zero, and no number twice in 2^32 - 1 draws.
  hash_state_ ^= hash_state_ << 13;
  hash_state_ ^= hash_state_ >> 17;
  hash_state_ ^= hash_state_ << 5;
  hashes_.add(object, hash_state_);
  return hash_state_;
}

void WeakTables::add_finalizable(Ref object, std::uint64_t queue) {
  GCLAB_CHECK(object, "null cannot be finalized");
  const std::scoped_lock lock{tables_};
  finalizable_.add(object, queue);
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
  const Ref object = objects[taken++];
  if (2 * taken >= objects.size()) {
    objects.erase(objects.begin(), objects.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken, 0)));
  }
  return object;
}

void WeakTables::list(RootSet& roots) {
  for (auto& [id, queue] : queues_) roots.add(std::span{queue.objects}.subspan(queue.taken));
}

void WeakTables::enqueue(std::uint64_t queue, Ref object) {
  if (const auto open = queues_.find(queue); open != queues_.end()) open->second.objects.push_back(object);
}

std::vector<WeakTables::Finalizable> WeakTables::take_dead_finalizable(Span condemned, Survivor survivor) {
  std::vector<Finalizable> dead;
  // The live keep their old keys, which sweep() follows together with the hashes.
  finalizable_.sweep(condemned, [&](Ref object, std::uint64_t queue) {
    if (survivor(object)) return object;
    if (queues_.contains(queue)) dead.push_back({object, queue});
    return Ref{};
  });
  return dead;
}

void WeakTables::sweep(Span condemned, Survivor survivor) {
  for (AddressTable* table : {&hashes_, &finalizable_}) {
    table->sweep(condemned, [&](Ref object, std::uint64_t /*value*/) { return survivor(object); });
  }
}

}  // namespace gclab::detail
