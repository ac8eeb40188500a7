// Runs a recording's script on a heap, through the embedder's API.
//
// Invariant: whatever the script says, a register holds null or an object of the script's, and no access
// leaves its object. Every load is checked against the recording by the next snapshot.
#pragma once

#include <optional>
#include <stdexcept>

#include <gclab/bench/recording/playback/identities.hpp>
#include <gclab/bench/recording/playback/recording.hpp>

namespace gclab::bench::recording {

/// The heap's graph is not the one that was recorded.
class GraphDiffers : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Its members throw GraphDiffers, OutOfMemory, and ConfigError for a script that makes no sense.
class Player {
 public:
  Player(Heap& heap, const Recording& recording);

  /// Drops all that it holds, and plays from the start to the first snapshot after `until` bytes, if any.
  void play(Mutator& mutator, std::optional<Bytes> until = {});
  /// Walks the graph where play() stopped, and returns a checksum of it and of every load.
  std::uint64_t check_graph(Mutator& mutator) const;

 private:
  struct RegisterLease;

  struct Mould {
    Form form;
    Tag tag;
    std::uint32_t element_size;
    std::uint32_t references;
    RecordType record;
  };
  struct Place {
    std::uint32_t holder;  ///< A register.
    std::uint32_t slot;
  };

  bool play_block(Mutator& mutator, ScriptDecoder script, std::uint64_t until);
  template <class... Placement>
  Ref allocate(Mutator& mutator, const Mould& mould, std::size_t length, Placement... where);
  void keep(Mutator& mutator, Ref object, const Mould& mould, std::uint32_t target);
  void load(Mutator& mutator, Place place, std::uint32_t target);
  void regain(Mutator& mutator, Place place, ScriptDecoder& script);
  void store(Mutator& mutator, Place place, Operand value, Strength strength);
  void pass_snapshot(Mutator& mutator, std::uint32_t roots);

  const Mould& mould_of(std::uint32_t shape) const {
    if (shape >= moulds_.size()) [[unlikely]]
      refuse("a shape is unknown");
    return moulds_[shape];
  }
  Ref read(std::uint32_t number) const {
    if (number >= registers_.size()) [[unlikely]]
      refuse("a register is read before it is written");
    return registers_[number];
  }
  void write(std::uint32_t number, Ref object) {
    if (number >= registers_.size()) [[unlikely]]
      add_register(number);
    registers_[number] = object;
  }
  void add_register(std::uint32_t number);
  /// It is checked to be there.
  Place place_in(const Mutator& mutator, ScriptDecoder& script) const {
    const Place place{script.source(), script.slot()};
    const Ref holder = read(place.holder);
    if (!holder || place.slot >= mutator.reference_count(holder)) [[unlikely]]
      fail("an object lacks a slot");
    return place;
  }
  Strength strength_in(ScriptDecoder& script) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const;

  const Recording& recording_;
  std::vector<Mould> moulds_;  ///< By shape.
  Identities identities_;
  bool is_verified_;
  std::vector<Ref> registers_;
  std::optional<RootSource> roots_;
  ReferenceQueue finalizable_;
  std::vector<Word> buffer_;

  std::size_t block_ = 0;
  std::uint64_t snapshots_ = 0;
  Identity last_stamp_ = 0;
  std::uint64_t trail_ = 0;
  Checkpoint recorded_;  ///< The last that was passed.
};

}  // namespace gclab::bench::recording
