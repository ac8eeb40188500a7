// Concurrent marking. A step is one trace, which the workers leave when a pause is wanted.
#include <gclab/collectors/cms/phases.hpp>
#include <gclab/collectors/cms/tracer.hpp>

namespace gclab::cms {

bool mark(Cycle& cycle, Pacer& pacer, Workers& workers) {
  return pacer.repeat([&] {
    if (cycle.grey.empty()) return true;
    const std::unique_ptr<Tracer> tracer = Tracer::concurrent(cycle, workers, pacer);
    workers.trace(
        {"mark", Staff::kAll}, workers.active(),
        [&](Worker& worker, std::size_t /*task*/) { tracer->drain_grey(worker); },
        [&](Worker& worker) { tracer->drain(worker); });
    tracer->flush();
    return cycle.grey.empty();
  });
}

}  // namespace gclab::cms
