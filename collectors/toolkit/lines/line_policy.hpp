// What all policies for trace() in a LineHeap share: the workers copy into holes and free blocks, and what
// they copy or leave in place keeps its lines.
#pragma once

#include <deque>

#include <gclab/collectors/toolkit/lines/hole_cursor.hpp>
#include <gclab/collectors/toolkit/trace/trace_policy.hpp>

namespace gclab {

/// The workers' room for one trace.
class CopyRoom {
 public:
  /// If it has `marks`, all that survives is marked there by the time that it is destroyed.
  CopyRoom(LineHeap& heap, const Workers& workers, Claimant claimant, const LiveMap* marks = nullptr)
      : heap_{heap}, marks_{marks} {
    for (unsigned index = 0; index < workers.size(); ++index) cursors_.emplace_back(*this, claimant);
  }
  CopyRoom(const CopyRoom&) = delete;
  CopyRoom& operator=(const CopyRoom&) = delete;

  const LineHeap& heap() const { return heap_; }
  Plab plab(unsigned worker) { return {cursors_[worker], kBlockSize}; }

  void keep_in_place(Ref object, Bytes size) const {
    const Span all = Span::of(object.address(), size);
    heap_.lines().set(heap_.is_large(object) ? Span::of(all.start, kWord) : all, Line::kKept);
    mark(all);
  }

 private:
  /// It records a buffer at a time, so a copy costs nothing more. It clears no mark: one that a dead object
  /// has left may be all that keeps a concurrent trace from reading its memory.
  class alignas(64) Cursor final : public Promoter {
   public:
    Cursor(CopyRoom& room, Claimant claimant) : room_{room}, holes_{room.heap_, claimant} {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() override { room_.mark(buffer_); }

    Span claim(Bytes minimum, Bytes preferred) override {
      const Span room = holes_.claim(minimum, preferred);
      room_.heap_.lines().set(room, Line::kOld);
      room_.mark(room.size() > minimum ? std::exchange(buffer_, room) : room);
      return room;
    }
    void give_back(Span unused) override {
      holes_.give_back(unused);
      room_.heap_.lines().set(enclosed(unused, kLineSize), Line::kYoung);
      buffer_.end = unused.start;
    }

   private:
    CopyRoom& room_;
    HoleCursor holes_;
    Span buffer_;  ///< Yet to be marked.
  };

  void mark(Span range) const {
    if (marks_ != nullptr) marks_->set(range, true);
  }

  LineHeap& heap_;
  const LiveMap* marks_;
  std::deque<Cursor> cursors_;  ///< By worker.
};

/// Evacuates the objects whose lines are `kMoving`, as far as there is room, and skips the other old ones.
template <Line kMoving>
class LinePolicy : public TracePolicy {
 public:
  explicit LinePolicy(CopyRoom& room)
      : lines_{room.heap().lines()}, large_start_{room.heap().large_start()}, room_{&room} {}

  Fate fate_of(Ref object) const {
    const Line line = lines_.at(object.address());
    if (line == kMoving) return object.address() < large_start_ ? Fate::kCopy : Fate::kPin;
    return line == Line::kKept ? Fate::kPin : Fate::kSkip;
  }
  Plabs plabs(unsigned worker) const { return {.survivors = room_->plab(worker)}; }
  void note_pinned(Ref object, Header header) const { room_->keep_in_place(object, header.size()); }

 protected:
  LineTable lines_;
  Address large_start_;

 private:
  CopyRoom* room_;
};

}  // namespace gclab
