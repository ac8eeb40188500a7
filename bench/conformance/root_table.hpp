// One mutator's roots of every kind, behind one index.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include <gclab/core/mutator/roots.hpp>

namespace gclab::bench::conformance {

/// The mutators take turns at the slots of one array, so that they dirty the same cards.
struct SharedSlots {
  const Global& array;
  Header header;
  std::size_t mutator;
  std::size_t mutators;
};

class RootTable {
 public:
  static constexpr std::size_t kEachKind = 48;
  static constexpr std::size_t kCount = 4 * kEachKind;

  RootTable(Mutator& mutator, SharedSlots shared);

  Ref get(std::size_t index) const;
  void set(std::size_t index, Ref object);
  // Until the next set(), one of these alone holds the root's object, and get() gives its present address.

  void pin(std::size_t index);
  /// A word that points so far into it, on the stack or else in a ConservativeRange.
  void point_into(std::size_t index, Bytes offset, bool on_stack);

  /// Such as "Global 3".
  std::string name(std::size_t index) const;
  const SharedSlots& shared() const { return shared_; }

 private:
  enum class RootKind { kLocal, kGlobal, kSourced, kShared };

  /// Outside the stack, where it would be a conservative root itself.
  struct Fixed {
    Ref object;
    std::optional<Pin> pin;
    Address word;
    std::optional<ConservativeRange> range;
  };

  Fixed& fix(std::size_t index);
  static RootKind kind_of(std::size_t index) { return static_cast<RootKind>(index / kEachKind); }
  std::size_t shared_slot(std::size_t index) const {
    return index % kEachKind * shared_.mutators + shared_.mutator;
  }

  Mutator& mutator_;
  SharedSlots shared_;
  std::array<std::optional<Local>, kEachKind> locals_;  ///< Destroyed last first, as Locals must be.
  std::deque<Global> globals_;
  std::array<Ref, kEachKind> sourced_{};
  std::map<std::size_t, Fixed> fixed_;
  std::array<Address, kCount> on_stack_{};  ///< As the table is.
  RootSource source_;
  RootSource own_source_;
};

}  // namespace gclab::bench::conformance
