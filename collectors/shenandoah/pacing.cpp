#include "pacing.hpp"

namespace gclab::shenandoah {
namespace {

using std::chrono::milliseconds;

/// A shorter wait would mostly be the cost of waking, so debts add up to this.
constexpr std::chrono::microseconds kShortestDelay{500};
/// After these, a nearly full heap gets pauses, where the heap's own limit on thrashing counts them.
constexpr unsigned kMostFutileRequests = 3;

}  // namespace

std::optional<Pacing::Time> Pacing::note_taken(Bytes size) {
  if (flags_.is_passive()) return std::nullopt;
  const Regions::Census census = regions_.census();
  const std::scoped_lock lock{mutex_};
  const Time now = Clock::now();
  if (is_due()) return *flags_.pacing ? ration(size, now, census) : std::nullopt;
  taken_since_end_ += size;
  measure_rate(size, now, census);
  if (must_start(census)) make_due(now);
  return std::nullopt;
}

void Pacing::measure_rate(Bytes size, Time now, const Regions::Census& census) {
  constexpr std::size_t kSamplesPerHeap = 64;
  sampled_ += size;
  if (sampled_ < census.committed / kSamplesPerHeap || now == sample_start_) return;
  rate_.add(real(std::exchange(sampled_, 0_B)) / seconds(now - std::exchange(sample_start_, now)));
}

const DecayingAverage& Pacing::length() const {
  const auto& [young, mixed] = lengths_;
  return is_mixed_ && mixed.mean() > young.mean() ? mixed : young;
}

Bytes Pacing::cautious_need() const { return whole_bytes(rate_.padded() * length().padded() * caution_); }

Bytes Pacing::need() const {
  const std::scoped_lock lock{mutex_};
  return cautious_need();
}

bool Pacing::must_start(const Regions::Census& census) const {
  const unsigned least = length().count() == 0 ? *flags_.initial_free : *flags_.min_free;
  const Bytes threshold = std::max(census.committed * least / 100, cautious_need() + census.reserve);
  // However short the room is, a cycle must have something to collect.
  return census.free() < threshold && taken_since_end_ * 8 >= census.free();
}

void Pacing::make_due(Time now) {
  if (is_due_.exchange(true, std::memory_order_relaxed)) return;
  due_since_ = rationed_until_ = now;
  requests_.wake();
}

std::optional<Pacing::Time> Pacing::ration(Bytes size, Time now, const Regions::Census& census) {
  const double elapsed = seconds(now - due_since_);
  const double left = std::max(length().mean() - elapsed, elapsed / 4);
  const std::chrono::duration<double> share{left * real(size) / real(census.available() + size)};
  rationed_until_ =
      std::max(rationed_until_, now - kShortestDelay) + std::chrono::duration_cast<Clock::duration>(share);
  rationed_until_ = std::min(rationed_until_, now + milliseconds{*flags_.longest_delay});
  if (rationed_until_ < now + kShortestDelay) return std::nullopt;
  has_waited_ = true;
  return rationed_until_;
}

void Pacing::pace(Time until) {
  std::unique_lock lock{mutex_};
  progressed_.wait_until(lock, until, [&] { return rationed_until_ < until; });
}

void Pacing::note_start() {
  const std::scoped_lock lock{mutex_};
  make_due(Clock::now());
}

void Pacing::note_progress() {
  const std::scoped_lock lock{mutex_};
  ++progress_;
  rationed_until_ = {};
  progressed_.notify_all();
}

void Pacing::note_end(bool is_typical, bool next_is_mixed) {
  const Regions::Census census = regions_.census();
  {
    const std::scoped_lock lock{mutex_};
    if (census.available() > census.committed / 32) futile_requests_ = 0;
    sample_start_ = Clock::now();
    sampled_ = taken_since_end_ = 0_B;
    if (is_typical) lengths_.at(is_mixed_ ? 1 : 0).add(seconds(sample_start_ - due_since_));
    caution_ = std::clamp(caution_ * (std::exchange(has_waited_, false) ? 1.1 : 0.95), 1.0, 1.5);
    is_mixed_ = next_is_mixed;
    is_due_.store(false, std::memory_order_relaxed);
    ++cycles_;
  }
  note_progress();
}

Pacing::Stall::Stall(Pacing& pacing)
    : pacing_{pacing},
      deadline_{Clock::now() + milliseconds{pacing.flags_.is_passive() ? 0 : *pacing.flags_.longest_stall}} {
  const std::scoped_lock lock{pacing_.mutex_};
  cycles_at_start_ = pacing_.cycles_;
}

bool Pacing::Stall::is_hopeless() {
  const std::scoped_lock lock{pacing_.mutex_};
  progress_seen_ = pacing_.progress_;
  if (Clock::now() >= deadline_) return true;
  return has_requested_ ? !pacing_.requests_.awaited() : pacing_.futile_requests_ >= kMostFutileRequests;
}

void Pacing::Stall::await_progress() {
  std::unique_lock lock{pacing_.mutex_};
  pacing_.has_waited_ = true;
  if (pacing_.cycles_ == cycles_at_start_) {
    pacing_.make_due(Clock::now());
  } else if (pacing_.progress_ == progress_seen_ && !std::exchange(has_requested_, true)) {
    ++pacing_.futile_requests_;
    pacing_.requests_.request();
  }
  pacing_.progressed_.wait_until(lock, deadline_, [this] { return pacing_.progress_ != progress_seen_; });
}

}  // namespace gclab::shenandoah
