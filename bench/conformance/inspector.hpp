// Looks at one object at a time, in a heap that may be broken: no address is read before it is known to be
// readable. It reads reference objects directly, so that looking neither uses nor revives their targets.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/conformance/model.hpp>
#include <gclab/core/runtime/heap.hpp>

namespace gclab::bench::conformance {

struct Mismatch {
  std::string expected;
  std::string found;
};

class Inspector {
 public:
  explicit Inspector(Mutator& mutator);

  /// A pause may have given memory back to the system.
  void forget_what_is_readable();

  /// What stands at the address instead of an object's header, if it has none.
  std::optional<std::string> obstacle_at(Ref object);
  /// Nothing if an object of that kind, tag and shape is there, or if both are null (an empty header).
  std::optional<Mismatch> check_shape(Ref object, Header expected);

  // The rest take an object whose shape is right.

  std::optional<Mismatch> check_zeroed(Ref object) const;
  std::optional<Mismatch> check_data(std::span<const std::byte> data, std::uint64_t pattern) const;
  void write_data(std::span<std::byte> data, std::uint64_t pattern) const;
  Ref slot(Ref object, std::size_t index) const { return format_.read(object, index); }

 private:
  bool is_readable(Span range);
  std::uint64_t word_of(std::uint64_t pattern, std::size_t index) const;

  Span heap_;
  ReferenceFormat format_;
  std::uint64_t offset_mask_;
  std::vector<bool> readable_;  ///< By commit grain; false if not known.
};

}  // namespace gclab::bench::conformance
