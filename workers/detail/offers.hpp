// Which workers of a trace may have tasks in their deques, as a bit each. So an idle worker looks at a line
// or two and at the deques of the few, where each would otherwise read those of all the others.
//
// Only its worker changes a bit, and clears it before it goes idle. Relaxed throughout: a bit is only a hint.
#pragma once

#include <array>
#include <atomic>
#include <bit>

#include <gclab/core/os/simulator.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::detail {

class Offers {
 public:
  explicit Offers(std::size_t workers) : word_count_{(workers + 63) / 64} {}

  bool has(unsigned worker) const { return (word(worker / 64) >> worker % 64 & 1) != 0; }

  void set(unsigned worker, bool offers) {
    if (has(worker) == offers) return;
    note_shared_write(&words_[worker / 64], kName);
    words_[worker / 64].fetch_xor(std::uint64_t{1} << worker % 64, std::memory_order_relaxed);
  }

  unsigned count() const {
    unsigned total = 0;
    for (std::size_t index = 0; index < word_count_; ++index) {
      if (index % 8 == 0) note_shared_read(&words_[index], kName);
      total += std::popcount(word(index));
    }
    return total;
  }

  /// Whether `holds(unsigned worker)` for one of them.
  bool any_of(auto holds) const {
    for (unsigned index = 0; index < word_count_; ++index) {
      for (std::uint64_t rest = word(index); rest != 0; rest &= rest - 1) {
        if (holds(64 * index + std::countr_zero(rest))) return true;
      }
    }
    return false;
  }

 private:
  static constexpr const char* kName = "the set of workers with tasks on offer";

  std::uint64_t word(std::size_t index) const { return words_[index].load(std::memory_order_relaxed); }

  std::size_t word_count_;
  alignas(64) std::array<std::atomic<std::uint64_t>, kMaxWorkers / 64> words_{};
};

}  // namespace gclab::detail
