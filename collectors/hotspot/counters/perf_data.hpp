// The bytes of a perf-data file of version 2.0: a prologue, then an entry for each named number or text.
//
// Invariant: a value never moves, and a number is a whole aligned word. Readers look each counter up once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace gclab::detail {

class PerfData {
 public:
  // These two have the format's values.
  enum class Units : std::uint8_t { kNone = 1, kBytes, kTicks, kEvents, kString, kHertz };
  /// A reader may keep a constant and never look again.
  enum class Variability : std::uint8_t { kConstant = 1, kMonotonic, kVariable };

  struct Number {
    std::size_t offset;
  };
  struct Text {
    std::size_t offset;
    std::size_t longest;
  };

  PerfData();

  Number add(std::string_view name, Units units, Variability variability, std::uint64_t value = 0);
  Text add_text(std::string_view name, std::string_view value, std::size_t longest);
  void add_constant(std::string_view name, Units units, std::uint64_t value);
  void add_constant(std::string_view name, std::string_view value);

  std::uint64_t get(Number counter) const;
  void set(Number counter, std::uint64_t value);
  /// Cuts a text that is too long.
  void set(Text counter, std::string_view value);

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  /// A `length` of 0 makes a number, and any other that many characters. Returns the value's offset.
  std::size_t add_entry(std::string_view name, Units units, Variability variability, std::size_t length);

  std::vector<std::byte> bytes_;
};

}  // namespace gclab::detail
