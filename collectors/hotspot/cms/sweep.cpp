// Frees the unmarked blocks, from the bottom up. It skips live memory by its marks, and reads only the dead.
//
// One thread hands each block straight to the coalescer. Several go in rounds of two stages:
//
//   1. Survey  Each worker reads some parts of the space, and notes the holes. It writes nothing to the heap.
//   2. File    The caller gives the coalescer the holes, in order. It reads a hole's blocks only while the
//              run is no larger than a size in demand, so the lists come out as they do with one thread.
//
// Beside the mutators, the caller holds the lock throughout a step, and drops the surveys that it has not
// filed by its end.
#include "coalescer.hpp"
#include "phases.hpp"

namespace gclab::cms {
namespace {

constexpr Bytes kBetweenPolls = 32_KiB;
constexpr Bytes kWalkAhead = 1_KiB;
constexpr Bytes kSurveySize = 128_KiB;
/// Rounds start small and double, so a step that is cut short has dropped little more than it has filed.
constexpr std::size_t kFirstRound = 4;
constexpr std::size_t kSurveysPerWorker = 16;
constexpr std::size_t kPiecesAhead = 8;

struct alignas(64) Survey {
  /// A listed block, or as many others as lie end to end.
  struct Piece {
    Span blocks;
    bool listed;
  };

  void add(Span block, bool listed) {
    if (!listed && !pieces.empty() && !pieces.back().listed && pieces.back().blocks.end == block.start) {
      pieces.back().blocks.end = block.end;
    } else {
      pieces.push_back({block, listed});
    }
  }

  std::vector<Piece> pieces;
  Address end;  ///< Where the walk stopped. Null if there was no time for it.
};

class SweepStep {
 public:
  SweepStep(Cycle& cycle, FreeListSpace& space, FunctionRef<bool()> must_yield)
      : space_{space},
        live_{cycle.generations.live()},
        starts_{cycle.old.starts()},
        must_yield_{must_yield},
        zaps_{space.forced().zaps()},
        rest_{space.to_sweep},
        coalescer_{space} {}

  /// True if nothing is left.
  bool run(Workers& workers, Staff staff) {
    // Two parts at least: the first may only lead back through the run that the last step ended in.
    sweep_part();
    sweep_part();
    const std::size_t staffed = staff == Staff::kAll ? workers.active() : 1;
    for (std::size_t round = kFirstRound; !rest_.empty() && !must_stop();) {
      if (staffed == 1 || rest_.size() < kSurveySize * kFirstRound) {
        sweep_part();
      } else {
        sweep_round(workers, round);
        round = std::min(round * 2, kSurveysPerWorker * staffed);
      }
    }
    // The next step starts at this run, and so extends it. A block keeps its start however it is split.
    if (!rest_.empty() && !coalescer_.run().empty()) rest_.start = coalescer_.run().start;
    coalescer_.close();
    return rest_.empty();
  }

 private:
  bool must_stop() const { return must_yield_() || space_.lock_wanted(); }

  /// Calls `dead(Span, Header)` for each dead block that starts in the range, and `live()` between holes.
  /// Returns where it stopped: at or past the range's end.
  Address walk(Span range, auto dead, auto live) const {
    Address at = range.start;
    while (at < range.end) {
      if (live_.is_marked(Ref::at(at))) {
        live();
        at = live_.skip_live({at, range.end});
        continue;
      }
      prefetch(at + kWalkAhead);
      const Header header = header_of(Ref::at(at));
      dead(Span::of(at, header.size()), header);
      at += header.size();
    }
    return at;
  }

  bool is_listed(Span block, Header header) const {
    return header.kind() == Kind::kFiller && space_.lists().contains(block);
  }
  void hand_on(Span block, Header header, bool listed) {
    if (zaps_ && header.kind() != Kind::kFiller) space_.forced().zap({block.start + kWord, block.end});
    coalescer_.add(block, listed);
  }

  void sweep_part() {
    rest_.start = walk(
        {rest_.start, std::min(rest_.start + kBetweenPolls, rest_.end)},
        [this](Span block, Header header) { hand_on(block, header, is_listed(block, header)); },
        [this] { coalescer_.close(); });
  }

  void sweep_round(Workers& workers, std::size_t most) {
    const Span whole = enclosing(rest_, kSurveySize);
    const std::size_t count = std::min(most, whole.size() / kSurveySize);
    surveys_.resize(std::max(surveys_.size(), count));
    workers.for_each({"sweep", Staff::kAll}, count, [&](Worker&, std::size_t index) {
      const Span part = Span::of(whole.start + kSurveySize * index, kSurveySize);
      Survey& survey = surveys_[index];
      survey.pieces.clear();
      survey.end = {};
      if (must_stop()) return;
      survey.end = walk(
          {index == 0 ? rest_.start : first_block_from(part.start), std::min(part.end, rest_.end)},
          [&](Span block, Header header) { survey.add(block, is_listed(block, header)); }, [] {});
    });
    for (const Survey& survey : std::span{surveys_}.first(count)) {
      if (!survey.end) return;
      file(survey);
      if (must_stop()) return;
    }
  }

  /// Where a walk may start. A dead block that reaches into the card belongs to an earlier survey.
  Address first_block_from(Address card) const {
    if (live_.is_marked(Ref::at(card))) return card;
    Address at = starts_.object_before(card).address();
    while (at < card) at += header_of(Ref::at(at)).size();
    return at;
  }

  void file(const Survey& survey) {
    const std::vector<Survey::Piece>& pieces = survey.pieces;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      if (index + kPiecesAhead < pieces.size())
        prefetch<Intent::kWrite>(pieces[index + kPiecesAhead].blocks.start);
      Span rest = pieces[index].blocks;
      const bool listed = pieces[index].listed;
      if (coalescer_.run().end != rest.start) coalescer_.close();
      while (!rest.empty() && (listed || zaps_ || !coalescer_.try_extend(rest.end))) {
        const Header header = header_of(Ref::at(rest.start));
        hand_on(Span::of(rest.start, header.size()), header, listed);
        rest.start += header.size();
      }
    }
    if (coalescer_.run().end != survey.end) coalescer_.close();
    rest_.start = survey.end;
  }

  FreeListSpace& space_;
  const LiveMap& live_;
  const ObjectStarts& starts_;
  FunctionRef<bool()> must_yield_;
  bool zaps_;
  Span& rest_;
  Coalescer coalescer_;
  std::vector<Survey> surveys_;
};

bool sweep_space(Cycle& cycle, FreeListSpace& space, Workers& workers, Staff staff,
                 FunctionRef<bool()> must_yield) {
  const Span used = space.space().used_span();
  if (!SweepStep{cycle, space, must_yield}.run(workers, staff)) return false;
  space.to_reset = used;
  space.treat_new_objects(NewObjects::kUnmarked);
  space.forget_growth();
  return true;
}

}  // namespace

bool sweep(Cycle& cycle, Workers& workers, FunctionRef<bool()> must_yield) {
  // A space that is done has nothing left to sweep at the steps that follow.
  for (FreeListSpace* space : cycle.swept) {
    const auto held = space->lock_politely();
    if (!sweep_space(cycle, *space, workers, Staff::kAll, must_yield)) return false;
  }
  cycle.stage = Stage::kReset;
  return true;
}

void sweep_in_pause(Cycle& cycle, Workers& workers, Staff staff) {
  for (FreeListSpace* space : cycle.swept) sweep_space(cycle, *space, workers, staff, [] { return false; });
  cycle.stage = Stage::kReset;
}

}  // namespace gclab::cms
