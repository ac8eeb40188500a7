#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/executors.hpp>
#include <gclab/workers/detail/policies/builtin_policies.hpp>

namespace gclab::detail {

void add_worker_parts(Registry& registry) {
  registry.add_factory<Executor>("gang", "Parked threads that claim tasks without a lock", make_work_gang);
  registry.add_factory<Executor>("tasks", "One locked queue of tasks, as HotSpot's GCTaskManager",
                                 make_task_manager);
  registry.add_factory<Executor>("tbb", "oneTBB's scheduler, in a private arena", make_tbb_executor);
  add_steal_policies(registry);
  add_termination_policies(registry);
  add_pin_policies(registry);
}

}  // namespace gclab::detail
