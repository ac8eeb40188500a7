// How long an evacuation will pause, from how long the recent ones did. It reads no clock.
//
//   pause = fixed + eden * card rate + young * survival rate * copy rate + live old bytes * old rate
//
// Each rate is a decaying mean plus a deviation, so that it errs high.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::g1 {

/// In bytes used or, of the old regions, live.
struct CollectionSetSize {
  Bytes young() const { return eden + survivors; }

  Bytes eden{};
  Bytes survivors{};
  Bytes old{};
};

class PausePredictor {
 public:
  struct Outcome {
    Bytes copied;
    double seconds;
    double card_seconds;
  };

  Bytes bytes_to_copy(const CollectionSetSize& set) const { return young_survivors(set) + set.old; }

  double seconds(const CollectionSetSize& set) const {
    const double copy_rate = padded_or(copy_rate_, kFirstCopyRate);
    return fixed_.padded() + real(set.eden) * card_rate_.padded() + real(young_survivors(set)) * copy_rate +
           real(set.old) * padded_or(old_rate_, kFirstOldFactor * copy_rate);
  }

  void learn(const CollectionSetSize& set, const Outcome& outcome) {
    if (set.old >= kEnoughToTell) return learn_of_old(set, outcome);
    if (set.eden < kEnoughToTell) return;
    survival_.add(std::min(real(outcome.copied) / real(set.young()), 1.0));
    const double card_seconds = std::min(outcome.card_seconds, outcome.seconds);
    card_rate_.add(card_seconds / real(set.eden));
    const double rest = outcome.seconds - card_seconds;
    if (outcome.copied < kEnoughToTell) {
      fixed_.add(rest);
    } else {
      copy_rate_.add((rest - std::min(fixed_.mean(), rest / 2)) / real(outcome.copied));
    }
  }

 private:
  static constexpr unsigned kWeight = 30;
  static constexpr Bytes kEnoughToTell = 256_KiB;
  static constexpr double kFirstSurvivalRate = 0.4;
  static constexpr double kFirstCopyRate = 1e-9;
  /// An old byte also has its remembered set scanned, and is in no cache.
  static constexpr double kFirstOldFactor = 3;

  static double padded_or(const DecayingAverage& rate, double first) {
    return rate.count() > 0 ? rate.padded() : first;
  }

  Bytes young_survivors(const CollectionSetSize& set) const {
    return whole_bytes(real(set.young()) * std::min(padded_or(survival_, kFirstSurvivalRate), 1.0));
  }

  /// The old regions are charged with all that the young ones do not explain.
  void learn_of_old(const CollectionSetSize& set, const Outcome& outcome) {
    const double young = fixed_.mean() + real(set.eden) * card_rate_.mean() +
                         real(set.young()) * survival_.mean() * copy_rate_.mean();
    old_rate_.add(std::max((outcome.seconds - young) / real(set.old), copy_rate_.mean()));
  }

  DecayingAverage fixed_{kWeight, 1};
  DecayingAverage card_rate_{kWeight, 1};
  DecayingAverage survival_{kWeight, 1};
  DecayingAverage copy_rate_{kWeight, 1};
  DecayingAverage old_rate_{kWeight, 1};
};

}  // namespace gclab::g1
