#include <gclab/collectors/kernels/detail/drain.hpp>
#include <gclab/collectors/kernels/detail/instructions.hpp>
#include <gclab/collectors/kernels/detail/marker.hpp>
#include <gclab/collectors/kernels/mark.hpp>
#include <gclab/collectors/kernels/reference_processor.hpp>
#include <gclab/core/collector.hpp>

namespace gclab {
namespace {

struct StoppedHeap {
  static auto load(auto slot) { return slot; }
  static bool covers(auto value) { return value != 0; }
  static bool alone(const Worker& worker) { return worker.alone(); }
  bool discover(Worker& worker, Ref reference) const { return references.discover(worker, reference); }
  void note_reached(Worker& worker, Ref key) const { references.note_reached(worker, key); }

  ReferenceProcessor& references;
};

template <class Codec>
class MarkingRun final : public Tracer {
 public:
  MarkingRun(const Codec& codec, Pause& pause, Workers& workers, Staff staff, const LiveMap& live)
      : pause_{pause},
        workers_{workers},
        staff_{staff},
        live_{live},
        instructions_{pause.heap().flags},
        references_{pause, workers, staff, pause.heap().memory.reserved()} {
    markers_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index) {
      markers_.emplace_back(codec, pause.heap().memory.reserved().start, live, StoppedHeap{references_},
                            workers[index]);
    }
  }

  void run() {
    const RootSet roots = pause_.roots();
    const auto scan = [&](Worker& worker, std::size_t task) {
      roots.visit(task, [&](Ref root) { keep_alive(worker, root); });
      drain(worker);
    };
    workers_.trace({"mark", staff_}, roots.task_count(), scan, [this](Worker& worker) { drain(worker); });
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
    instructions_.run([&] { detail::drain_depth_first(worker, marker); });
  }

 private:
  Pause& pause_;
  Workers& workers_;
  Staff staff_;
  const LiveMap& live_;
  detail::Instructions instructions_;
  ReferenceProcessor references_;
  std::vector<detail::Marker<Codec, StoppedHeap>> markers_;
};

}  // namespace

void detail::mark_only(Pause& pause, Workers& workers, Staff staff, const LiveMap& live) {
  pause.heap().memory.format().visit([&]<class Codec>(const Codec& codec) {
    MarkingRun<Codec>{codec, pause, workers, staff, live}.run();
  });
}

void mark(CollectionScope& collection, Workers& workers, const LiveMap& live, Staff staff) {
  Pause& pause = collection.pause();
  workers.begin(collection);
  detail::mark_only(pause, workers, staff, live);
  pause.update_weak_tables(pause.heap().memory.reserved(),
                           [&](Ref object) { return live.is_marked(object) ? object : Ref{}; });
  collection.event().workers = workers.take_figures();
}

}  // namespace gclab
