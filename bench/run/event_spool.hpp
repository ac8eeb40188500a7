// Keeps a job's events for its result and its trace, in memory that does not grow with their number: what
// one buffer cannot hold goes to a file with no name.
//
// Events are stored as they lie in memory, and become text only after the job, which so pays for a copy.
#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>

#include <gclab/bench/base/open_file.hpp>
#include <gclab/bench/run/event_bytes.hpp>
#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench {

class EventSpool {
 public:
  /// Where the file goes, if one is needed.
  explicit EventSpool(std::filesystem::path folder) : folder_{std::move(folder)} {}

  /// If the file fails, later events stay in memory: better that than a run without its result.
  template <class Event>
  void add(const Event& event) {
    Tape& tape = tapes_[typeid(Event)];
    append_bytes(tape.buffer, event);
    spill_if_full(tape);
  }

  /// Those of one type, in the order of adding. Throws std::system_error if the file cannot be read back.
  template <class Event>
  void for_each(FunctionRef<void(const Event&)> visit) const {
    const auto tape = tapes_.find(typeid(Event));
    if (tape == tapes_.end()) return;
    for_each_buffer(tape->second, [&](std::string_view bytes) {
      while (!bytes.empty()) visit(take_bytes<Event>(bytes));
    });
  }

  /// Null unless the file failed.
  std::optional<std::string> why_in_memory() const;

 private:
  /// The events of one type. Its file holds whole buffers, each after its size.
  struct Tape {
    File file;
    std::size_t spilled = 0;
    std::string buffer;
  };

  void spill_if_full(Tape& tape);
  void for_each_buffer(const Tape& tape, FunctionRef<void(std::string_view)> visit) const;

  std::filesystem::path folder_;
  std::map<std::type_index, Tape> tapes_;
  int failure_ = 0;  ///< An errno.
};

}  // namespace gclab::bench
