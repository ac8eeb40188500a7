#include <fmt/format.h>

#include <gclab/bench/conformance/root_table.hpp>

namespace gclab::bench::conformance {

RootTable::RootTable(Mutator& mutator, SharedSlots shared)
    : mutator_{mutator},
      shared_{shared},
      source_{mutator.heap(),
              [this](RootSource::Visitor visit) {
                visit(std::span{sourced_}.first(kEachKind / 3));
                visit(std::span{sourced_}.subspan(kEachKind / 3, kEachKind / 3));
              }},
      own_source_{mutator, [this](RootSource::Visitor visit) {
                    visit(std::span{sourced_}.subspan(kEachKind / 3 * 2));
                  }} {
  for (std::optional<Local>& local : locals_) local.emplace(mutator);
  while (globals_.size() < kEachKind) globals_.emplace_back(mutator.heap());
}

Ref RootTable::get(std::size_t index) const {
  if (const auto found = fixed_.find(index); found != fixed_.end()) return found->second.object;
  const std::size_t place = index % kEachKind;
  switch (kind_of(index)) {
    case RootKind::kLocal:
      return locals_[place]->get();
    case RootKind::kGlobal:
      return globals_[place].get();
    case RootKind::kSourced:
      return sourced_[place];
    default:
      return mutator_.load(shared_.array, shared_slot(index));
  }
}

void RootTable::set(std::size_t index, Ref object) {
  fixed_.erase(index);
  on_stack_[index] = {};
  const std::size_t place = index % kEachKind;
  switch (kind_of(index)) {
    case RootKind::kLocal:
      return locals_[place]->set(object);
    case RootKind::kGlobal:
      return globals_[place].set(object);
    case RootKind::kSourced:
      sourced_[place] = object;
      return;
    default:
      return mutator_.store(shared_.array, shared_slot(index), object);
  }
}

RootTable::Fixed& RootTable::fix(std::size_t index) {
  const Ref object = get(index);
  set(index, {});
  fixed_[index].object = object;
  return fixed_[index];
}

void RootTable::pin(std::size_t index) {
  Fixed& fixed = fix(index);
  fixed.pin.emplace(mutator_, fixed.object);
}

void RootTable::point_into(std::size_t index, Bytes offset, bool on_stack) {
  Fixed& fixed = fix(index);
  (on_stack ? on_stack_[index] : fixed.word) = fixed.object.address() + offset;
  if (!on_stack) fixed.range.emplace(mutator_.heap(), std::as_bytes(std::span{&fixed.word, 1}));
}

std::string RootTable::name(std::size_t index) const {
  if (const auto found = fixed_.find(index); found != fixed_.end()) {
    return found->second.pin     ? "the address at which it was pinned"
           : found->second.range ? "a word in a ConservativeRange"
                                 : "a word on the stack";
  }
  if (kind_of(index) == RootKind::kShared)
    return fmt::format("slot {} of the array that the mutators share", shared_slot(index));
  constexpr std::array kNames{"Local", "Global", "RootSource entry"};
  return fmt::format("{} {}", kNames.at(index / kEachKind), index % kEachKind);
}

}  // namespace gclab::bench::conformance
