#include "sweeper.hpp"

namespace gclab::lxr {
namespace {

constexpr std::size_t kClaimedAtOnce = 32;

Staff staff_for(std::size_t count) { return count > 4 * kClaimedAtOnce ? Staff::kAll : Staff::kOne; }

std::span<const Address> batch_at(std::span<const Address> all, std::size_t first) {
  return all.subspan(first, std::min(kClaimedAtOnce, all.size() - first));
}

}  // namespace

// Free blocks too, after a trace: they may have the marks of objects that died during it.
void Sweeper::list() {
  const Span blocks = parts_.heap.committed().front();
  for (Address block = blocks.start; block < blocks.end; block += kBlockSize) {
    const bool awaits_evacuation = parts_.heap.lines().at(block) == Line::kCondemned;
    if (follows_trace_ || (died_[block] != 0 && !awaits_evacuation)) listed_.push_back(block);
  }
  std::vector<Packets<Ref>::Packet> large = dead_large_.take_all();
  if (follows_trace_) large = {parts_.heap.old_large_objects()};
  for (const auto& objects : large)
    std::ranges::transform(objects, std::back_inserter(listed_), &Ref::address);
}

bool Sweeper::step(Workers& workers, FunctionRef<bool()> must_yield) {
  if (listed_.empty()) list();
  const Staff staff = staff_for(listed_.size() - claimed_);
  workers.for_each({"sweep", staff}, staff == Staff::kAll ? workers.active() : 1, [&](Worker&, std::size_t) {
    do {
      // Relaxed: it only shares out numbers.
      const std::size_t first = claimed_.fetch_add(kClaimedAtOnce, std::memory_order_relaxed);
      if (first >= listed_.size()) return;
      sweep(batch_at(listed_, first), follows_trace_);
    } while (!must_yield());
  });
  if (claimed_ < listed_.size()) return false;
  listed_.clear();
  claimed_ = 0;
  follows_trace_ = false;
  return true;
}

void Sweeper::sweep_evacuated(std::span<const Address> blocks) {
  const std::size_t tasks = (blocks.size() + kClaimedAtOnce - 1) / kClaimedAtOnce;
  parts_.workers.for_each({"sweep", staff_for(blocks.size())}, tasks, [&](Worker&, std::size_t task) {
    sweep(batch_at(blocks, task * kClaimedAtOnce), /*by_marks=*/true);
  });
}

void Sweeper::sweep(std::span<const Address> some, bool by_marks) {
  std::array<MarkRegionSpace::Survey, kClaimedAtOnce> surveys{};
  std::size_t count = 0;
  for (const Address at : some) {
    if (parts_.heap.is_large(Ref::at(at))) {
      sweep_large(Ref::at(at));
    } else if (const auto found = survey(at, by_marks)) {
      surveys.at(count++) = *found;
    }
  }
  parts_.heap.sweep(std::span{surveys}.first(count));
}

std::optional<MarkRegionSpace::Survey> Sweeper::survey(Address block, bool by_marks) {
  const Bytes died{std::exchange(died_[block], 0)};
  const std::optional<Bytes> marked = by_marks ? std::optional{drop_unmarked(block)} : std::nullopt;
  const LineMask old = parts_.heap.lines().old_lines(block);
  if (old == 0 || parts_.heap.lines().at(block) == Line::kCondemned) return std::nullopt;
  const LineMask live = live_lines(block, old);
  if (parts_.remembered.has_any())
    for_each_line(block, old & ~live,
                  [this](Address line) { parts_.remembered.forget(Span::of(line, kLineSize)); });
  return {{block, live, marked, died}};
}

// A line without a count may still hold the end of an object, which only that object's header can tell. A
// single line is not worth that cache miss, and stays.
LineMask Sweeper::live_lines(Address block, LineMask old) const {
  LineMask live = 0;
  for (Address line = block + kBlockSize; line > block;) {
    line = line - kLineSize;
    live = live << 1 | static_cast<unsigned>(counts_.has_any(line));
  }
  const LineMask counted = live;
  live |= old & live << 1 & (live >> 1);
  const LineMask before_gaps = counted & (old & ~live) >> 1;
  for_each_line(block, before_gaps, [&](Address line) { prefetch(counts_.last_in(line).address()); });
  for_each_line(block, before_gaps, [&](Address line) {
    const Ref last = counts_.last_in(line);
    const std::size_t more = (last.address() + header_of(last).size() - kWord - line) / kLineSize;
    live |= ((LineMask{1} << more) - 1) << 1 << (line - block) / kLineSize;
  });
  return live;
}

Bytes Sweeper::drop_unmarked(Address block) {
  std::size_t marked_words = 0;
  std::size_t dropped = 0;
  for (Address at = block; at < block + kBlockSize; at += LiveMap::kBlockSize) {
    const std::uint64_t bits = marks_.bits(at);
    marked_words += LiveMap::count(bits);
    dropped += counts_.keep_only(at, static_cast<std::uint32_t>(bits)) +
               counts_.keep_only(at + kLineSize, static_cast<std::uint32_t>(bits >> 32));
  }
  if (marked_words != 0) marks_.set(Span::of(block, kBlockSize), false);
  if (dropped != 0 && follows_trace_) freed_.add(dropped);
  return kWord * marked_words;
}

void Sweeper::sweep_large(Ref object) {
  if (follows_trace_ && marks_.is_marked(object)) {
    marks_.set(Span::of(object.address(), header_of(object).size()), false);
  } else if (follows_trace_) {
    freed_.add(counts_.keep_only(object.address(), 0));
  }
  if (counts_.of(object) != 0) return;
  if (parts_.remembered.has_any())
    parts_.remembered.forget(Span::of(object.address(), header_of(object).size()));
  parts_.heap.free_large(object);
}

}  // namespace gclab::lxr
