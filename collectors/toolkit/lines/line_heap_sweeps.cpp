// How a LineHeap takes back what has died.
#include <gclab/collectors/toolkit/lines/line_heap.hpp>

namespace gclab {
namespace {

using Survey = MarkRegionSpace::Survey;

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

void LineHeap::sweep_blocks(Workers& workers, const std::vector<Address>& blocks,
                            FunctionRef<Survey(Address)> survey) {
  std::vector<Survey> surveys(blocks.size());
  workers.for_each_item({"sweep", Staff::kAll}, blocks.size(), 64, [&](Worker&, std::size_t index) {
    const Survey& found = surveys[index] = survey(blocks[index]);
    zap(found.block, ~found.live);
    lines_.keep_only(found.block, found.live);
  });
  for (const Survey& found : surveys) blocks_.file(found);
}

Bytes LineHeap::sweep_young(Workers& workers) {
  sweep_blocks(workers, blocks_.retire(), [this](Address block) {
    return Survey{block, lines_.old_lines(block)};
  });
  Bytes left;
  for (const Ref object : std::exchange(young_large_, {})) {
    if (lines_.is_old(object)) {
      lines_.set(object.address(), Line::kOld);
      left += header_of(object).size();
    } else {
      free_large(object);
    }
  }
  young_large_size_ = 0_B;
  return left;
}

void LineHeap::sweep_unmarked(Workers& workers) {
  blocks_.retire();
  sweep_blocks(workers, blocks_.used_blocks(), [this](Address block) {
    const Survey found = survey_marks(marks_, block);
    if (found.live != 0) marks_.set(Span::of(block, kBlockSize), false);
    return found;
  });
  for (const Ref object : large_.objects()) {
    if (marks_.is_marked(object)) {
      marks_.set(large_.pages_of(object), false);
      lines_.set(object.address(), Line::kOld);
    } else {
      free_large(object);
    }
  }
  young_large_.clear();
  young_large_size_ = 0_B;
}

}  // namespace gclab
