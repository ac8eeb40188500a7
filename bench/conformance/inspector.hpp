// Looks at one object at a time, in a heap that may be broken: no address is read before it is known to be
// readable. It runs no barrier, so looking heals no slot, and neither uses nor revives a reference's target.
//
// Other threads may copy an object meanwhile. The original's data stays, and its header leads to the copy.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/conformance/model.hpp>
#include <gclab/core/object/reference_object.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench::conformance {

struct Mismatch {
  const char* problem;
  std::string expected;
  std::string found;
};

class Inspector {
 public:
  explicit Inspector(Mutator& mutator);

  /// An event would come too late: another thread sends it, after this one has resumed.
  std::uint64_t pauses() const { return runtime_.pauses.count(); }
  const Barrier& barrier() const { return detail::Internals::barrier(*state_.access); }
  /// Whether a load of it takes the slow path.
  bool is_filtered(Ref object) const {
    return format_.without_immediate(object) && barrier().loads.passes(object.address());
  }
  /// Its copy, if it has one that the load barrier would lead to.
  Ref current(Ref object);
  /// A pause may have given memory back to the system.
  void forget_what_is_readable() { readable_.assign(readable_.size(), false); }

  /// The same in each call. Half of them are addresses in the heap but for their low bits.
  Ref immediate(Id id) const;
  std::optional<Mismatch> check_immediate(Object value) const;
  /// The conservative root of the last pause that the word points into, or null.
  Ref found_for(Address word) const;
  Span heap() const { return heap_; }

  /// What stands at the address instead of an object's header, if it has none.
  std::optional<std::string> obstacle_at(Ref object);
  /// Nothing if an object of that kind, tag and shape is there, or if both are null (an empty header).
  std::optional<Mismatch> check_shape(Ref object, Header expected, std::uint32_t hash = 0);

  // The rest take an object whose shape is right.

  /// Nothing if the collector's description lets the object be there, after where it was last met.
  std::optional<Mismatch> note_address(Ref object, Node& node) const;
  std::optional<Mismatch> check_zeroed(Ref object) const;
  std::optional<Mismatch> check_data(Ref object, const Node& node) const;
  void write_data(Ref object, const Node& node) const;
  const ReferenceFormat& format() const { return format_; }
  bool queues_late() const { return queues_late_; }
  /// These two also take an object's old address.
  bool has_lapsed(Ref reference) const { return detail::Mutators::part_of(state_).has_lapsed(reference); }
  bool is_cleared(Ref reference) const {
    return !format_.read(reference, detail::kReferentSlot) || has_lapsed(reference);
  }
  Ref slot(Ref object, std::size_t index) { return current(format_.read_any(object, index)); }

 private:
  bool is_readable(Span range);
  std::span<std::byte> data_of(Ref object, const Node& node) const;
  std::uint64_t word_of(std::uint64_t pattern, std::size_t index) const;

  detail::Runtime& runtime_;
  const detail::MutatorState& state_;
  Span heap_ = runtime_.context.memory.whole();
  ReferenceFormat format_ = runtime_.context.memory.format();
  bool queues_late_ = runtime_.context.traits().clears_concurrently;
  Moves moves_ = runtime_.context.traits().moves;
  std::uint64_t offset_mask_;
  std::vector<bool> readable_;  ///< By commit grain; false if not known.
};

}  // namespace gclab::bench::conformance
