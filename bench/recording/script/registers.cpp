#include <algorithm>

#include <gclab/bench/recording/script/registers.hpp>

namespace gclab::bench::recording {

void Registers::plan(const Step& step, std::span<const Change> changes) {
  step_ = &step;
  wants_.resize(step.heap.size());
  // A root's use lasts until settle(), unless a change ends it.
  for (const Id root : step.before.roots) wants_[root].uses = 1;
  for (const Id root : step.after.roots) want(root);
  for (const Change& change : changes) {
    want(change.holder);
    want(change.value);
  }
}

void Registers::want(Id id) {
  while (id != kNull && wants_[id].uses++ == 0 && !step_->is_new(id)) id = step_->before.to[id].parent;
}

std::uint32_t Registers::assign(Id id) {
  if (free_.empty()) free_.push_back(count_++);
  wants_[id].held_in = free_.back();
  free_.pop_back();
  return wants_[id].held_in;
}

std::uint32_t Registers::fetch(Id id) {
  for (Id next = id; is_awaited(next); next = step_->before.to[next].parent) path_.push_back(next);
  for (; !path_.empty(); path_.pop_back()) {
    const Id next = path_.back();
    if (!is_awaited(next)) continue;  // It was salvaged meanwhile.
    load(next);
    if (step_->dies(next)) salvage(next);
  }
  return wants_[id].held_in;
}

void Registers::load(Id id) {
  const Path& path = step_->before.to[id];
  const bool is_sure = path.reach == Reach::kSure;
  ScriptEncoder& operands = output_.begin(is_sure ? Operation::kLoad : Operation::kPeek);
  operands.register_number(wants_[path.parent].held_in);
  operands.slot(path.slot);
  operands.register_number(assign(id));
  if (is_sure) output_.trail = stir(output_.trail, step_->heap[id].identity);
  release(path.parent);
}

/// Loads all that is wanted behind it, so that it need not be held for that.
void Registers::salvage(Id dying) {
  for (to_salvage_.push_back(dying); !to_salvage_.empty();) {
    const Id holder = to_salvage_.back();
    to_salvage_.pop_back();
    for (const Id target : step_->heap[holder].slots()) {
      if (!is_awaited(target) || step_->before.to[target].parent != holder) continue;
      load(target);
      if (step_->dies(target)) to_salvage_.push_back(target);
    }
  }
}

void Registers::rescue_what_is_behind(const Change& change) {
  if (change.holder == kNull) return salvage(change.old_value);
  if (!is_awaited(change.old_value)) return;
  const Path& path = step_->before.to[change.old_value];
  if (path.parent == change.holder && path.slot == change.slot) fetch(change.old_value);
}

void Registers::release_after(const Change& change) {
  release(change.holder == kNull ? change.old_value : change.holder);
  if (change.value != kNull) release(change.value);
}

void Registers::release(Id id) {
  Want& held = wants_[id];
  if (--held.uses > 0) return;
  // One that lives on may stay until the register is taken again.
  if (step_->dies(id)) output_.begin(Operation::kClear).register_number(held.held_in);
  free_.push_back(held.held_in);
  held = {};
}

std::uint32_t Registers::settle() {
  const std::vector<Id>& roots = step_->after.roots;
  const auto root_count = static_cast<std::uint32_t>(roots.size());
  std::vector<bool> is_taken(root_count);
  for (const Id root : roots) {
    if (fetch(root) < root_count) is_taken[wants_[root].held_in] = true;
  }
  std::uint32_t vacant = 0;
  for (const Id root : roots) {
    if (wants_[root].held_in < root_count) continue;
    while (is_taken[vacant]) ++vacant;
    ScriptEncoder& operands = output_.begin(Operation::kMove);
    operands.register_number(wants_[root].held_in);
    operands.register_number(vacant);
    wants_[root].held_in = vacant++;
  }
  for (const Id root : step_->before.roots) {
    if (!step_->after.is_root(root)) wants_[root] = {};
  }
  free_.clear();
  return count_ = root_count;
}

}  // namespace gclab::bench::recording
