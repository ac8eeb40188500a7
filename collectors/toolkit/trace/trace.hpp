// The tuned trace, with a policy for each object (trace_policy.hpp). Both forms of evacuate() are uses of it.
//
//   1. Workers claim the roots and the remembered slots, and trace from each as they go.
//   2. References are processed.
//   3. The weak tables follow the objects that moved, and the PLABs are retired.
#pragma once

#include <numeric>

#include <gclab/collectors/toolkit/trace/breadth_first.hpp>
#include <gclab/collectors/toolkit/trace/depth_first.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/collectors/toolkit/trace/trace_kernel.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace detail {

template <class Codec, class Policy>
class TraceRun final : public Tracer {
 public:
  TraceRun(const Codec& codec, CollectionScope& collection, Workers& workers, const Policy& policy,
           const Tracing& tracing)
      : policy_{policy},
        pause_{collection.pause()},
        event_{collection.event()},
        workers_{workers},
        tracing_{tracing},
        instructions_{pause_.heap().flags},
        breadth_first_{*pause_.heap().flags.get<KernelFlags>().copy_order == "breadth"},
        references_{pause_, workers, tracing.staff, tracing.condemned} {
    const HeapContext& heap = pause_.heap();
    const bool takes_census = *heap.flags.get<NumaFlags>().stats || heap.placement->is_simulated();
    const bool fails = tracing.failure && heap.forced.strikes_collection(*tracing.failure);
    is_instrumented_ = takes_census || fails || heap.forced.delays(RaceWindow::kForwarding);
    kernels_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index) {
      kernels_.emplace_back(codec, policy, tracing.tenuring_threshold, heap, references_, workers[index]);
      if (fails) kernels_.back().fail_when_due(*tracing.failure);
      if (takes_census) kernels_.back().start_census(*heap.placement);
    }
  }

  Evacuated run() {
    trace_from_roots();
    references_.process(*this);
    pause_.update_weak_tables(tracing_.condemned, [this](Ref object) { return survivor(object); });
    unpin();
    Evacuated result;
    for (auto& kernel : kernels_) kernel.finish(result);
    event_.promoted = event_.promoted.value_or(0_B) + result.promoted;
    event_.survived =
        std::accumulate(result.survivors_by_age.begin(), result.survivors_by_age.end(),
                        event_.survived.value_or(0_B) + result.promoted + result.young_in_place);
    return result;
  }

  Ref survivor(Ref object) const override {
    const Fate fate = policy_.fate_of(object);
    if (fate == Fate::kSkip) return object;
    if (fate == Fate::kMark) return policy_.is_marked(object) ? object : Ref{};
    const Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee();
    return header.is_kept() ? object : Ref{};
  }

  Ref keep_alive(Worker& worker, Ref object) override {
    if (policy_.fate_of(object) != Fate::kSkip)
      push_in_copy_order(worker, [&] { object = kernels_[worker.index()].forward(object); });
    return object;
  }

  void note_slot(Worker& worker, Address slot, Ref target) override {
    kernels_[worker.index()].note_slot(slot, target);
  }

  void drain(Worker& worker) override {
    auto& kernel = kernels_[worker.index()];
    Instrumented<TraceKernel<Codec, Policy>> instrumented{kernel};
    if (breadth_first_) {
      is_instrumented_ ? drain_breadth_first(worker, instrumented) : drain_breadth_first(worker, kernel);
    } else if (is_instrumented_) {
      drain_depth_first(worker, instrumented, instructions_);
    } else {
      instructions_.run([&] { drain_depth_first(worker, kernel, instructions_); });
    }
  }

 private:
  static constexpr std::size_t kFewPinned = 4096;

  template <class Push>
  void push_in_copy_order(Worker& worker, Push push) const {
    breadth_first_ ? push_in_slot_order(worker.queue(), push) : push();
  }

  void unpin() {
    std::size_t pinned = 0;
    for (const auto& kernel : kernels_) pinned += kernel.pinned_count();
    workers_.for_each({"unpin", pinned > kFewPinned ? tracing_.staff : Staff::kOne},
                      pinned == 0 ? 0 : kernels_.size(),
                      [this](Worker&, std::size_t index) { kernels_[index].unpin(); });
  }

  void trace_from_roots() {
    RootSet roots = pause_.roots();
    roots.add(tracing_.roots);
    const Batches remembered{tracing_.slots.size(), 512, [&](Worker& worker, std::size_t index) {
                               const Address slot = tracing_.slots[index];
                               kernels_[worker.index()].queue_slots(slot.as<typename Codec::Slot>(), 1);
                             }};
    const std::size_t listed = roots.task_count() + remembered.count();
    const auto scan = [&](Worker& worker, std::size_t task) {
      if (task < roots.task_count()) {
        roots.visit(task, [&](Ref& root) { root = keep_alive(worker, root); });
      } else if (task < listed) {
        remembered(worker, task - roots.task_count());
      } else {
        push_in_copy_order(worker, [&] { (*tracing_.push_slots)(worker, task - listed); });
      }
      if (!breadth_first_) drain(worker);
    };
    workers_.trace({tracing_.name, tracing_.staff}, listed + tracing_.slot_tasks, scan,
                   [this](Worker& worker) { drain(worker); });
  }

  const Policy& policy_;
  Pause& pause_;
  CollectionEvent& event_;
  Workers& workers_;
  const Tracing& tracing_;
  Instructions instructions_;
  bool breadth_first_;
  bool is_instrumented_;
  ReferenceProcessor references_;
  std::vector<TraceKernel<Codec, Policy>> kernels_;  ///< By worker.
};

}  // namespace detail

/// Also gives the collection its workers' figures, and what survived.
template <class Policy>
Evacuated trace(CollectionScope& collection, Workers& workers, const Policy& policy, const Tracing& tracing) {
  workers.begin(collection);
  const Evacuated result = collection.pause().heap().memory.format().visit([&](const auto& codec) {
    return detail::TraceRun{codec, collection, workers, policy, tracing}.run();
  });
  workers.end(collection);
  return result;
}

}  // namespace gclab
