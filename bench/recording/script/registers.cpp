#include <algorithm>

#include <gclab/bench/recording/script/registers.hpp>

namespace gclab::bench::recording {

void Registers::plan(const Step& step, std::span<const Change> changes) {
  step_ = &step;
  wants_.resize(step.heap.size());
  // A root's use lasts until settle(), unless a change ends it.
  for (const Id root : step.before.roots) wants_[root].uses = 1;
  for (const Id root : step.after.roots) want(root);
  for (const Id id : step.after.newly_doubtful) want(id);
  for (const Change& change : changes) {
    want(change.holder);
    want(change.value);
  }
}

void Registers::want(Id id) {
  while (id != kNull && wants_[id].uses++ == 0 && !step_->is_new(id)) id = step_->before.to[id].parent;
}

/// They are taken in turn, so that what was just written is near. The ring grows while half of it is held.
std::uint32_t Registers::assign(Id id) {
  const auto capacity = [&] { return first_temporary_ + kFewestTemporaries + 2 * held_; };
  while (next_ < is_held_.size() ? is_held_[next_] : next_ >= capacity())
    next_ = next_ < is_held_.size() ? next_ + 1 : first_temporary_;
  if (next_ == is_held_.size()) is_held_.push_back(false);
  is_held_[next_] = true;
  ++held_;
  return wants_[id].held_in = next_++;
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
  ScriptEncoder& operands = output_.begin(is_sure ? Operation::kLoad : Operation::kRegain);
  operands.source(wants_[path.parent].held_in);
  operands.slot(path.slot);
  const ShadowObject& object = step_->heap[id];
  if (is_sure) {
    output_.trail = stir(output_.trail, object.identity);
  } else {
    operands.number(static_cast<std::uint32_t>(step_->heap[path.parent].strength_of(path.slot)));
    operands.number(object.shape);
    operands.number(object.length);
  }
  operands.target(assign(id));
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
  if (is_awaited(change.old_value) && step_->is_last_step_to_old_value(change)) fetch(change.old_value);
}

void Registers::release_after(const Change& change) {
  release(change.holder == kNull ? change.old_value : change.holder);
  if (change.value != kNull) release(change.value);
}

void Registers::release(Id id) {
  Want& held = wants_[id];
  if (--held.uses > 0) return;
  // One that lives on may stay until the register is taken again.
  if (step_->dies(id)) output_.begin(Operation::kClear).source(held.held_in);
  is_held_[held.held_in] = false;
  if (held.held_in >= first_temporary_) --held_;
  held = {};
}

std::uint32_t Registers::settle() {
  for (const Id id : step_->after.newly_doubtful) {
    const std::uint32_t source = fetch(id);
    output_.begin(Operation::kDoubt).source(source);
    release(id);
  }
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
    operands.source(wants_[root].held_in);
    operands.target(vacant);
    wants_[root].held_in = vacant++;
  }
  for (const Id root : step_->before.roots) {
    if (!step_->after.is_root(root)) wants_[root] = {};
  }
  is_held_.assign(root_count, true);
  held_ = 0;
  return next_ = first_temporary_ = root_count;
}

}  // namespace gclab::bench::recording
