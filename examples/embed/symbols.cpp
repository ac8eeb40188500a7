#include "symbols.hpp"

namespace lisp {

Ref SymbolTable::intern(const Values& values, const std::string& name) {
  Mutator& mutator = values.mutator;
  const auto held = lock(mutator);
  forget_dead_symbols(mutator);
  if (const auto entry = entries_.find(name); entry != entries_.end()) {
    if (const Ref known = gclab::referent(mutator, entry->second)) return known;
    entries_.erase(entry);
  }
  const Local symbol{mutator, values.symbol(name)};
  entries_.try_emplace(name, mutator, gclab::make_weak_reference(mutator, symbol, &cleared_));
  return symbol.get();
}

std::size_t SymbolTable::size(Mutator& mutator) {
  const auto held = lock(mutator);
  forget_dead_symbols(mutator);
  return entries_.size();
}

std::unique_lock<std::mutex> SymbolTable::lock(Mutator& mutator) {
  // The holder allocates, so it may start a pause. That would wait for this thread, which waits for the lock.
  const BlockingRegion waiting{mutator};
  return std::unique_lock{mutex_};
}

void SymbolTable::forget_dead_symbols(Mutator& mutator) {
  // The queue says whether any symbol has died, so the table is swept at most once for each collection.
  bool any_died = false;
  while (cleared_.poll(mutator)) any_died = true;
  if (any_died)
    std::erase_if(entries_, [&](auto& entry) { return gclab::is_cleared(mutator, entry.second); });
}

}  // namespace lisp
