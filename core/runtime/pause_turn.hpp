// When eden runs out, all mutators find it so at once. One asks for the pause, and the others sleep here and
// are woken together. If they queued for the pause lock, each would run only after the one before had woken.
#pragma once

#include <utility>

#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

/// Relaxed throughout: the pause lock orders all that matters.
class PauseTurn {
 public:
  using Word = std::atomic<std::uint32_t>;

  explicit PauseTurn(Word& word) : word_{word} {}
  PauseTurn(const PauseTurn&) = delete;
  PauseTurn& operator=(const PauseTurn&) = delete;
  ~PauseTurn() { give_up(); }

  bool try_take() { return is_held_ = (word_.fetch_or(kTaken, std::memory_order_relaxed) & kTaken) == 0; }

  /// Until it has been given up, or for less.
  void wait() {
    const std::uint32_t seen = word_.fetch_or(kAwaited, std::memory_order_relaxed);
    if ((seen & kTaken) != 0) park(word_, seen | kAwaited);
  }

  void give_up() {
    if (std::exchange(is_held_, false) && (word_.exchange(0, std::memory_order_relaxed) & kAwaited) != 0)
      unpark_all(word_);
  }

 private:
  static constexpr std::uint32_t kTaken = 1;
  static constexpr std::uint32_t kAwaited = 2;

  Word& word_;
  bool is_held_ = false;
};

}  // namespace gclab::detail
