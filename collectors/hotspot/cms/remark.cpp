// Finishes the marking with the mutators stopped, and processes references.
#include "phases.hpp"
#include "root_tasks.hpp"

namespace gclab::cms {

void remark(Cycle& cycle, CollectionScope& collection, Staff staff) {
  GCLAB_CHECK(!cycle.marking.has_work(), "the remark comes before marking has ended");
  Pause& pause = collection.pause();
  Workers& workers = cycle.generations.workers();
  workers.begin(collection);
  const auto tracer = ConcurrentTracer::in_pause(cycle.marking, workers, pause);
  const bool parallel = staff == Staff::kAll && workers.active() > 1;
  collection.time_step(parallel ? "Rescan (parallel) " : "Rescan (non-parallel) ", [&] {
    const RootTasks roots{cycle, pause};
    const std::size_t stripes = cycle.is_marking() ? cycle.stripe_count() : 0;
    std::vector<std::vector<Address>> scratch(workers.active());
    tracer->trace({"rescan", staff}, roots.count() + stripes, [&](Worker& worker, std::size_t task) {
      if (task < roots.count()) return roots.scan(*tracer, worker, task);
      rescan_stripe(cycle, *tracer, worker, task - roots.count(), scratch[worker.index()]);
    });
  });
  collection.time_step("weak refs processing", [&] { tracer->finish(pause, staff); });
  workers.end(collection);
  collection.verify_marks([&](Ref object) { return cycle.marking.is_live(object); });

  cycle.stage = Stage::kSweep;
  for (FreeListSpace* space : cycle.swept) {
    space->to_sweep = space->space().used_span();
    space->treat_new_objects(NewObjects::kMarked);
    space->lists().forecast_demand();
  }
}

}  // namespace gclab::cms
