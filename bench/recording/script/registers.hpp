// Brings the objects that an interval's changes need into registers, each just in time, and lets them go
// after.
//
// Invariant: an object that is still wanted is in a register, or its path from one is as it was at the last
// snapshot. No register holds an object past the change that lets it die. Between intervals, the first
// registers hold the roots and there are no others.
#pragma once

#include <gclab/bench/recording/script/script_output.hpp>
#include <gclab/bench/recording/script/timetable.hpp>

namespace gclab::bench::recording {

class Registers {
 public:
  explicit Registers(ScriptOutput& output) : output_{output} {}

  /// The step must last until settle().
  void plan(const Step& step, std::span<const Change> changes);

  /// For a new object.
  std::uint32_t assign(Id id);
  /// Writes the loads that it takes.
  std::uint32_t fetch(Id id);
  /// Call it before the change.
  void rescue_what_is_behind(const Change& change);
  /// Call it after the change.
  void release_after(const Change& change);
  /// Marks what has become doubtful, and returns the number of roots.
  std::uint32_t settle();

 private:
  static constexpr std::uint32_t kNoRegister = ~std::uint32_t{0};
  static constexpr std::uint32_t kFewestTemporaries = 1024;

  struct Want {
    std::uint32_t uses = 0;  ///< By changes, and by the wanted objects that are loaded from it.
    std::uint32_t held_in = kNoRegister;
  };

  bool is_awaited(Id id) const { return wants_[id].uses > 0 && wants_[id].held_in == kNoRegister; }
  void want(Id id);
  void load(Id id);
  void salvage(Id dying);
  void release(Id id);

  ScriptOutput& output_;
  const Step* step_ = nullptr;
  std::vector<Want> wants_;    ///< By Id.
  std::vector<bool> is_held_;  ///< By register.
  std::uint32_t first_temporary_ = 0;
  std::uint32_t held_ = 0;  ///< Of the temporaries.
  std::uint32_t next_ = 0;
  std::vector<Id> path_;
  std::vector<Id> to_salvage_;
};

}  // namespace gclab::bench::recording
