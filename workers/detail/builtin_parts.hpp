// The executors and the workers' policies that come with gclab. They are added as a plug-in's would be.
#pragma once

#include <gclab/core/plugin/registry.hpp>
#include <gclab/workers/executor.hpp>

namespace gclab::detail {

std::unique_ptr<Executor> make_work_gang(const Executor::Setup& setup);
std::unique_ptr<Executor> make_task_manager(const Executor::Setup& setup);
std::unique_ptr<Executor> make_tbb_executor(const Executor::Setup& setup);
std::unique_ptr<Executor> make_simulated_executor(const Executor::Setup& setup);

void add_steal_policies(Registry& registry);
void add_termination_policies(Registry& registry);
void add_pin_policies(Registry& registry);

inline void add_worker_parts(Registry& registry) {
  registry.add_factory<Executor>("gang", "Parked threads that claim tasks without a lock", make_work_gang);
  registry.add_factory<Executor>("tasks", "One locked queue of tasks, as HotSpot's GCTaskManager",
                                 make_task_manager);
  registry.add_factory<Executor>("tbb", "oneTBB's scheduler, in a private arena", make_tbb_executor);
  registry.add_factory<Executor>("simulated", "A gang on one CPU, whose pauses are a prediction",
                                 make_simulated_executor);
  add_steal_policies(registry);
  add_termination_policies(registry);
  add_pin_policies(registry);
}

}  // namespace gclab::detail
