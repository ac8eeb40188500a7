// Writes operations into a recording's blocks.
#pragma once

#include <gclab/bench/recording/file/blocks.hpp>
#include <gclab/bench/recording/file/operations.hpp>

namespace gclab::bench::recording {

class ScriptOutput {
 public:
  explicit ScriptOutput(BlockWriter& file) : file_{file} {}

  /// For the operands. No operation spans two blocks.
  ScriptEncoder& begin(Operation operation) {
    if (encoder_.words().size() >= kBlockWords) flush();
    encoder_.operation(operation);
    return encoder_;
  }

  void flush() {
    const std::vector<Word>& words = encoder_.words();
    file_.write(BlockKind::kScript,
                {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)});
    encoder_ = {};
  }

  // These two run through the whole script.
  std::uint64_t trail = 0;
  std::uint32_t thread = 0;

 private:
  static constexpr std::size_t kBlockWords = 1 << 19;

  BlockWriter& file_;
  ScriptEncoder encoder_;
};

}  // namespace gclab::bench::recording
