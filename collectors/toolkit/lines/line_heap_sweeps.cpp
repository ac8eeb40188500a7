// How a LineHeap takes back what has died.
#include <gclab/collectors/toolkit/lines/line_heap.hpp>

namespace gclab {
namespace {

using Survey = MarkRegionSpace::Survey;
using Sweep = MarkRegionSpace::Sweep;

constexpr Bytes kLargePiece = 512_KiB;

Survey survey_marks(const LiveMap& marks, Address block) {
  LineMask live = 0;
  std::size_t words = 0;
  for (Address at = block + kBlockSize; at > block;) {
    at = at - LiveMap::kBlockSize;
    const std::uint64_t bits = marks.bits(at);
    live = live << 2 | (bits >> 32 != 0 ? 2U : 0U) | (bits << 32 != 0 ? 1U : 0U);
    words += LiveMap::count(bits);
  }
  return {block, live, kWord * words};
}

}  // namespace

void LineHeap::zap(Address block, LineMask freed) const {
  if (heap_.forced.is_on(ForcedPath::kZap))
    for_each_line(block, freed, [this](Address line) { heap_.forced.zap(Span::of(line, kLineSize)); });
}

void LineHeap::sweep(std::span<const Survey> surveys) {
  for (const Survey& survey : surveys) {
    zap(survey.block, lines_.old_lines(survey.block) & ~survey.live);
    lines_.keep_only(survey.block, survey.live);
  }
  const std::scoped_lock lock{mutex_};
  for (const Survey& survey : surveys) blocks_.file(survey);
}

void LineHeap::free_large(Ref object) {
  lines_.set(object.address(), Line::kYoung);
  const std::scoped_lock lock{mutex_};
  heap_.forced.zap(large_.pages_of(object));
  large_.free(object);
}

std::vector<Ref> LineHeap::old_large_objects() const {
  const std::scoped_lock lock{mutex_};
  std::vector<Ref> objects = large_.objects();
  std::erase_if(objects, [this](Ref object) { return !lines_.is_old(object); });
  return objects;
}

void LineHeap::sweep_blocks(Workers& workers, Sweep which, FunctionRef<Survey(Address)> survey,
                            FunctionRef<void()> sweep_large) {
  const auto sweep_one = [&](Address block) {
    const Survey found = survey(block);
    zap(block, ~found.live);
    lines_.keep_only(block, found.live);
    if (fresh_) fresh_->set(Span::of(block, kBlockSize), false);
    return found;
  };
  blocks_.sweep(workers, which, sweep_one, sweep_large);
  young_large_.clear();
  young_large_size_ = 0_B;
}

Bytes LineHeap::sweep_young(Workers& workers) {
  const auto survey = [this](Address block) { return Survey{block, lines_.old_lines(block)}; };
  Bytes left;
  sweep_blocks(workers, Sweep::kTaken, survey, [&] {
    for (const Ref object : young_large_) {
      if (lines_.is_old(object)) {
        lines_.set(object.address(), Line::kOld);
        left += header_of(object).size();
      } else {
        free_large(object);
      }
    }
  });
  return left;
}

void LineHeap::sweep_unmarked(Workers& workers, const LiveMap* kept) {
  const auto survey = [&](Address block) {
    if (kept != nullptr) kept->copy(marks_, Span::of(block, kBlockSize));
    const Survey found = survey_marks(marks_, block);
    if (found.live != 0) marks_.set(Span::of(block, kBlockSize), false);
    return found;
  };
  std::vector<Span> marked;
  const auto is_dead = [&](Span pages) {
    const bool is_marked = marks_.is_marked(Ref::at(pages.start));
    lines_.set(pages.start, is_marked ? Line::kOld : Line::kYoung);
    if (!is_marked) heap_.forced.zap(pages);
    for (Address at = pages.start; is_marked && at < pages.end; at += kLargePiece)
      marked.push_back({at, std::min(at + kLargePiece, pages.end)});
    return !is_marked;
  };
  sweep_blocks(workers, Sweep::kAll, survey, [&] { large_.free_all(is_dead); });
  workers.for_each_item({"clear marks", Staff::kAll}, marked.size(), 8,
                        [&](Worker&, std::size_t index) { marks_.set(marked[index], false); });
}

}  // namespace gclab
