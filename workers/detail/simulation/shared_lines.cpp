#include <algorithm>

#include <gclab/workers/detail/simulation/shared_lines.hpp>

namespace gclab::detail {

double SharedLines::charge(const Use& use, unsigned worker, std::uint64_t turn, double at) {
  Line& line = lines_.try_emplace(Address::of(use.address).bits / line_size_.count, &pool_).first->second;
  const double transfer = needs_transfer(line, use.writes, worker, turn) ? use.transfer_seconds : 0;
  if (transfer + use.held_seconds == 0) return 0;
  // Readers get their copies side by side.
  const double start = use.writes ? book(line, at, transfer + use.held_seconds) : at;
  const double lost = start - at + transfer;
  add_to(contention_, {use.name, use.writes ? 1U : 0U, lost});
  return lost;
}

bool SharedLines::needs_transfer(Line& line, bool writes, unsigned worker, std::uint64_t turn) {
  const auto [found, is_new] = line.visitors.try_emplace(worker);
  Visitor& visitor = found->second;
  if (std::exchange(visitor.turn, turn) != turn && !is_new)
    visitor.transfers_due = line.writes - visitor.writes_seen;
  const bool is_due = visitor.transfers_due > 0;
  if (is_due) --visitor.transfers_due;
  if (writes) ++line.writes;
  visitor.writes_seen = line.writes;
  if (writes) return std::exchange(line.is_read_elsewhere, false) || is_due;
  line.is_read_elsewhere |= is_due;
  return is_due;
}

double SharedLines::book(Line& line, double at, double seconds) const {
  auto& booked = line.booked;
  while (!booked.empty() && booked.begin()->second < horizon_) booked.erase(booked.begin());

  auto next = booked.upper_bound(at);
  double start = next == booked.begin() ? at : std::max(at, std::prev(next)->second);
  for (; next != booked.end() && next->first < start + seconds; ++next) start = next->second;

  // Stretches that leave no room between them become one, or a busy line would take ever longer to search.
  const bool joins_last = next != booked.begin() && start - std::prev(next)->second < seconds;
  const auto own = joins_last ? std::prev(next) : booked.emplace_hint(next, start, 0);
  own->second = start + seconds;
  if (next != booked.end() && next->first - own->second < seconds) {
    own->second = next->second;
    booked.erase(next);
  }
  return start;
}

}  // namespace gclab::detail
