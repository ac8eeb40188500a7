#include <gclab/collectors/toolkit/mark/mark.hpp>
#include <gclab/collectors/toolkit/mark/marker.hpp>
#include <gclab/collectors/toolkit/references/reference_processor.hpp>
#include <gclab/collectors/toolkit/tables/object_stripes.hpp>
#include <gclab/collectors/toolkit/trace/depth_first.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab {
namespace {

template <class Slot>
struct StoppedHeap {
  static Slot load(Slot slot) { return slot; }
  bool follows(Worker& /*worker*/, Slot* /*slot*/, Slot value) const { return value >= floor; }
  static bool is_stale(Ref /*object*/) { return false; }
  static bool alone(Worker& worker, Address at) { return worker.has_to_itself(at); }
  bool discover(Worker& worker, Ref reference) const { return references.discover(worker, reference); }
  void note_reached(Worker& worker, Ref key) const { references.note_reached(worker, key); }

  Slot floor;
  ReferenceProcessor& references;
};

template <class Codec>
class MarkingRun final : public Tracer {
 public:
  MarkingRun(const Codec& codec, Pause& pause, Workers& workers, Staff staff, const LiveMap& live,
             Address floor)
      : pause_{pause},
        condemned_{floor, pause.heap().memory.reserved().end},
        workers_{workers},
        staff_{staff},
        live_{live},
        instructions_{pause.heap().flags},
        references_{pause, workers, staff, condemned_} {
    markers_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index) {
      markers_.emplace_back(codec, floor, live, Scope{codec.encode(Ref::at(floor)), references_},
                            workers[index]);
    }
  }

  void run(const HeapUsage& usage, const ObjectStarts* starts) {
    std::vector<Span> below;
    for (const SpaceUsage& space : usage.spaces) {
      if (space.range.start < condemned_.start && space.role != SpaceRole::kSharedReadOnly)
        below.push_back({space.range.start, space.top});
    }
    const ObjectStripes holders{std::move(below), starts};
    const RootSet roots = pause_.roots();
    const auto scan = [&](Worker& worker, std::size_t task) {
      if (task < holders.count()) {
        holders[task].for_each_holder<Codec>(
            [&](auto slots) { markers_[worker.index()].queue_slots(slots); });
      } else {
        roots.visit(task - holders.count(), [&](Ref root) {
          if (condemned_.contains(root.address())) keep_alive(worker, root);
        });
      }
      drain(worker);
    };
    workers_.trace({"mark", staff_, ForcedPath::kMarkStackOverflow}, holders.count() + roots.task_count(),
                   scan, [this](Worker& worker) { drain(worker); });
    references_.process(*this);
    for (auto& marker : markers_) marker.finish();
  }

  Ref survivor(Ref object) const override { return live_.is_marked(object) ? object : Ref{}; }

  Ref keep_alive(Worker& worker, Ref object) override {
    worker.push(object.address().bits);
    return object;
  }

  void drain(Worker& worker) override {
    auto& marker = markers_[worker.index()];
    instructions_.run([&] { detail::drain_depth_first(worker, marker, instructions_); });
  }

 private:
  using Scope = StoppedHeap<typename Codec::Slot>;

  Pause& pause_;
  Span condemned_;
  Workers& workers_;
  Staff staff_;
  const LiveMap& live_;
  detail::Instructions instructions_;
  ReferenceProcessor references_;
  std::vector<detail::Marker<Codec, Scope>> markers_;
};

}  // namespace

void detail::mark_only(CollectionScope& collection, Workers& workers, Staff staff, const LiveMap& live,
                       Address floor, const ObjectStarts* starts) {
  Pause& pause = collection.pause();
  pause.heap().memory.format().visit([&]<class Codec>(const Codec& codec) {
    MarkingRun<Codec>{codec, pause, workers, staff, live, floor}.run(collection.usage_before(), starts);
  });
}

void mark(CollectionScope& collection, Workers& workers, const LiveMap& live, Staff staff,
          const ObjectStarts* starts) {
  Pause& pause = collection.pause();
  workers.begin(collection);
  detail::mark_only(collection, workers, staff, live, pause.heap().memory.reserved().start, starts);
  pause.update_weak_tables(pause.heap().memory.reserved(),
                           [&](Ref object) { return live.is_marked(object) ? object : Ref{}; });
  workers.end(collection);
}

}  // namespace gclab
