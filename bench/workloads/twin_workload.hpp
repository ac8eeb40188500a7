// What the built-in workloads share: a random stream and a running checksum. Each builds a live set and
// churns it, and drops about a fifth of it, scattered over the heap, in each round.
//
// Invariant: a subclass allocates the same objects in the same order as its twin in bench/java, and keeps
// them no longer. Its Globals are the twin's fields, and a Local is a variable that outlives an allocation.
// Java's long is unsigned here, because it wraps; its int stays signed, because it is sign-extended.
// More work never means more live data.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <gclab/bench/run/java_arrays.hpp>
#include <gclab/core/runtime/workload.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench {

/// Aligned so that no two mutators' hot fields share a cache line.
class alignas(64) TwinWorkload {
 public:
  using Setup = Workload::Setup;

  explicit TwinWorkload(Setup& setup)
      : heap_{setup.heap},
        state_{mix(setup.seed + kGamma * (setup.index + 1))},
        scale_permille_{std::llround(setup.scale * 1000)},
        work_permille_{std::llround(setup.work * 1000)},
        mutators_{setup.mutators} {}

  std::uint64_t checksum() const { return mix(sum_); }

 protected:
  Heap& heap() const { return heap_; }
  /// For histograms.
  Tag named(Tag tag, const char* name) const {
    heap_.name_tag(tag, name);
    return tag;
  }

  /// This mutator's part of a quantity given for scale 1. Always even and at least 16.
  int share(int total) const {
    return static_cast<int>(std::max<std::int64_t>(16, total * scale_permille_ / 1000 / mutators_)) & ~1;
  }

  /// How many steps to take, of which one unit of work has `per_unit`. Rounded up.
  std::int64_t churn(std::int64_t per_unit) const { return (per_unit * work_permille_ + 999) / 1000; }

  /// splitmix64.
  std::uint64_t next() { return mix(state_ += kGamma); }
  int next_int() { return static_cast<int>(next()); }
  /// One draw, reduced to [0, bound).
  int below(int bound) { return reduce(next(), bound); }
  static int reduce(std::uint64_t bits, int bound) { return static_cast<int>((bits >> 32) * bound >> 32); }

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Order-sensitive.
  void fold(std::uint64_t value) { sum_ = (std::rotl(sum_, 23) + value + 1) * kGamma; }

  static std::span<int> ints(Operand array) { return java::elements<int>(array); }

  /// A new array that counts up, wrapping, from `first`.
  static Ref numbers(auto m, int length, std::uint32_t first) {
    const Ref array = java::new_array<int>(m, length);
    int* const data = ints(array).data();
    for (int i = 0; i < length; ++i) data[i] = static_cast<int>(first + i);
    return array;
  }

  /// Folds the length and the position-weighted sum of the elements.
  void fold_numbers(Ref array) {
    const std::span data = ints(array);
    std::uint64_t total = data.size();
    for (std::size_t i = 0; i < data.size(); ++i) total += data[i] * (i + 1);
    fold(total);
  }

  /// Sets about a fifth of an array's references to null. A safepoint.
  void drop_fifth(auto m, Ref references) {
    const Local array{m, references};
    const std::size_t length = java::length(m, array);
    for (std::size_t i = 0; i < length; ++i) {
      if (below(5) == 0) m.store(array, i, Ref{});
      m.poll();
    }
  }

  /// Visits an array's references, null ones too. `visit` must not reach a safepoint.
  static void for_each(auto m, Ref array, auto visit) {
    const std::size_t length = java::length(m, array);
    for (std::size_t i = 0; i < length; ++i) visit(m.load(array, i));
  }

 private:
  static constexpr std::uint64_t kGamma = 0x9e3779b97f4a7c15;

  Heap& heap_;
  std::uint64_t state_;
  std::uint64_t sum_ = 0;
  std::int64_t scale_permille_;
  std::int64_t work_permille_;
  int mutators_;
};

/// `Steps` is a TwinWorkload with the three steps as templates on a MutatorView: run(), drop() and
/// fold_live(), which folds everything that is still live into the checksum.
template <class Steps>
class Twin final : public Workload {
 public:
  explicit Twin(Setup& setup) : steps_{setup} {}

  void run(Mutator& mutator) override {
    specialize(mutator, [this](auto m) { steps_.run(m); });
  }
  void drop(Mutator& mutator, int round) override {
    specialize(mutator, [&](auto m) { steps_.drop(m, round); });
  }
  std::uint64_t digest(Mutator& mutator) override {
    specialize(mutator, [this](auto m) { steps_.fold_live(m); });
    return steps_.checksum();
  }

 private:
  Steps steps_;
};

}  // namespace gclab::bench
