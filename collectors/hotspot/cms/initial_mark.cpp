// Greys what the roots and the young generation point to. It reads no old object, which keeps it short.
#include "phases.hpp"
#include "root_tasks.hpp"

namespace gclab::cms {

void initial_mark(Cycle& cycle, CollectionScope& collection, Staff staff) {
  Workers& workers = cycle.generations.workers();
  workers.begin(collection);
  const auto tracer = ConcurrentTracer::in_pause(cycle.marking, workers, collection.pause());
  const RootTasks roots{cycle, collection.pause()};
  workers.for_each({"initial mark", staff}, roots.count(), [&](Worker& worker, std::size_t task) {
    roots.scan(*tracer, worker, task);
    cycle.marking.put_aside(worker);
  });
  workers.end(collection);

  cycle.stage = Stage::kMark;
  for (FreeListSpace* space : cycle.swept) space->treat_new_objects(NewObjects::kMarkedAndRescanned);
}

}  // namespace gclab::cms
