// The built-in executors. Each is an Executor::Factory.
#pragma once

#include <gclab/workers/executor.hpp>

namespace gclab::detail {

std::unique_ptr<Executor> make_work_gang(const Executor::Setup& setup);
std::unique_ptr<Executor> make_task_manager(const Executor::Setup& setup);
std::unique_ptr<Executor> make_tbb_executor(const Executor::Setup& setup);

}  // namespace gclab::detail
