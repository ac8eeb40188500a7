// Finishes the marking with the mutators stopped, and processes references.
#include <algorithm>

#include <gclab/collectors/cms/phases.hpp>
#include <gclab/collectors/cms/tracer.hpp>
#include <gclab/core/check.hpp>
#include <gclab/core/detail/weak_tables.hpp>

namespace gclab::cms {
namespace {

constexpr std::size_t kReferencesPerTask = 256;

class Remark {
 public:
  Remark(Cycle& cycle, Pause& pause, Staff staff) : cycle_{cycle}, pause_{pause}, staff_{staff} {}

  void rescan() {
    const RootTasks roots{cycle_, pause_};
    const std::size_t stripes = cycle_.is_marking() ? cycle_.stripe_count() : 0;
    trace("rescan", roots.count() + stripes, [&](Worker& worker, std::size_t task) {
      if (task < roots.count()) {
        roots.scan(*tracer_, worker, task);
      } else {
        tracer_->rescan(worker, cycle_.stripe(task - roots.count()));
      }
    });
  }

  void process_references() {
    std::vector<Ref> undecided = std::exchange(cycle_.undecided, {});
    std::ranges::sort(undecided, {}, &Ref::address);
    undecided.erase(std::unique(undecided.begin(), undecided.end()), undecided.end());

    ReferenceProcessor references{pause_, workers_, staff_, cycle_.marked};
    tracer_->decide_with(references);
    trace("discover", (undecided.size() + kReferencesPerTask - 1) / kReferencesPerTask,
          [&](Worker& worker, std::size_t task) {
            const std::size_t end = std::min((task + 1) * kReferencesPerTask, undecided.size());
            for (std::size_t index = task * kReferencesPerTask; index < end; ++index)
              tracer_->decide(worker, undecided[index]);
          });
    references.process(*tracer_);
    tracer_->flush();
    pause_.update_weak_tables(cycle_.marked, [this](Ref object) { return tracer_->survivor(object); });
  }

 private:
  void trace(const char* name, std::size_t tasks, Workers::TaskFunction scan) {
    const auto drain = [this](Worker& worker) { tracer_->drain(worker); };
    const auto scan_and_drain = [&](Worker& worker, std::size_t task) {
      scan(worker, task);
      drain(worker);
    };
    workers_.trace({name, staff_}, tasks, scan_and_drain, drain);
    tracer_->flush();
  }

  Cycle& cycle_;
  Pause& pause_;
  Staff staff_;
  Workers& workers_ = cycle_.generations.workers();
  std::unique_ptr<Tracer> tracer_ = Tracer::in_pause(cycle_, pause_);
};

}  // namespace

void remark(Cycle& cycle, CollectionScope& collection, Staff staff) {
  GCLAB_CHECK(cycle.grey.empty(), "the remark comes before marking has ended");
  Workers& workers = cycle.generations.workers();
  workers.begin(collection);
  Remark remark{cycle, collection.pause(), staff};
  const bool parallel = staff == Staff::kAll && workers.active() > 1;
  collection.time_step(parallel ? "Rescan (parallel) " : "Rescan (non-parallel) ", [&] { remark.rescan(); });
  collection.time_step("weak refs processing", [&] { remark.process_references(); });
  collection.event().workers = workers.take_figures();
  collection.verify_marks([&](Ref object) {
    return !cycle.marked.contains(object.address()) || cycle.generations.live().is_marked(object);
  });

  cycle.stage = Stage::kSweep;
  for (FreeListSpace* space : cycle.swept) {
    space->to_sweep = space->space().used_span();
    space->treat_new_objects(NewObjects::kMarked);
    space->lists().forecast_demand();
  }
}

}  // namespace gclab::cms
