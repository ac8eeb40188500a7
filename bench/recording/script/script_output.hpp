// Writes operations into a recording's blocks.
#pragma once

#include <gclab/bench/recording/file/blocks.hpp>
#include <gclab/bench/recording/file/script_coding.hpp>

namespace gclab::bench::recording {

class ScriptOutput {
 public:
  explicit ScriptOutput(BlockWriter& file) : file_{file} {}

  /// For the operands. No operation spans two blocks.
  ScriptEncoder& begin(Operation operation) {
    if (encoder_.size() >= kBlockSize.count) flush();
    encoder_.operation(operation);
    return encoder_;
  }

  void flush() {
    file_.write(BlockKind::kScript, encoder_.block());
    encoder_ = {};
  }

  // These two run through the whole script.
  std::uint64_t trail = 0;
  std::uint32_t thread = 0;

 private:
  static constexpr Bytes kBlockSize = 1_MiB;

  BlockWriter& file_;
  ScriptEncoder encoder_;
};

}  // namespace gclab::bench::recording
