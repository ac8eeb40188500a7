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

std::string RootTable::name(std::size_t index) const {
  if (kind_of(index) == RootKind::kShared)
    return fmt::format("slot {} of the array that the mutators share", shared_slot(index));
  constexpr std::array kNames{"Local", "Global", "RootSource entry"};
  return fmt::format("{} {}", kNames.at(index / kEachKind), index % kEachKind);
}

}  // namespace gclab::bench::conformance
