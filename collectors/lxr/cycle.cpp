#include "cycle.hpp"

#include "counting.hpp"

namespace gclab::lxr {
namespace {

constexpr unsigned kMostRounds = 3;

}  // namespace

void Cycle::start(const Pause& pause) {
  is_under_way_ = true;
  is_idle_ = false;
  rounds_ = 0;
  Packets<Ref>::Writer greys{parts_.greys};
  pause.roots().visit_all([&](Ref root) { greys.add(root); });
  greys.flush();
  traces_.add();
}

void Cycle::keep(std::span<const Ref> objects) {
  if (!is_under_way_) return;
  Packets<Ref>::Writer greys{parts_.greys};
  for (const Ref object : objects) {
    if (object && parts_.heap.lines().is_old(object) && !parts_.heap.marks().is_marked(object))
      greys.add(object);
  }
  greys.flush();
}

bool Cycle::step(Workers& workers, const Pacer& pacer) {
  ConcurrentTracer::concurrent(marking_, workers, pacer)->trace(parts_.greys);
  return is_idle_ = !has_work();
}

bool Cycle::is_nearly_done() {
  if (!std::exchange(is_idle_, false) && has_work()) return false;
  bool is_all_marked = !has_work();
  parts_.decrements.for_each([&](Ref object) { is_all_marked = is_all_marked && marking_.is_live(object); });
  return ++rounds_ >= kMostRounds || is_all_marked;
}

void Cycle::finish(CollectionScope& collection) {
  Pause& pause = collection.pause();
  parts_.workers.begin(collection);
  // The Reclaimer would grey these only later.
  for (auto& packet : parts_.decrements.take_all()) {
    parts_.greys.add(packet);
    parts_.decrements.add(std::move(packet));
  }
  const auto tracer = ConcurrentTracer::in_pause(marking_, parts_.workers, pause);
  collection.time_step("Finalize Marking", [&] { tracer->trace(parts_.greys); });
  collection.time_step("GC ref-proc", [&] { tracer->finish(pause, Staff::kAll); });
  collection.verify_marks([this](Ref object) { return marking_.is_live(object); });
  is_under_way_ = false;

  // What was queued is a root now.
  count_roots(parts_, pause);
  reclaimer_.begin(/*feeds_trace=*/false);
  reclaimer_.sweeper().follow_trace();
  parts_.workers.end(collection);
}

}  // namespace gclab::lxr
