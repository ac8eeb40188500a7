// What runs a parallel phase. It promises little, so that any thread pool can be one.
#pragma once

#include <gclab/core/function_ref.hpp>

namespace gclab {

class Executor {
 public:
  virtual ~Executor() = default;

  /// Calls `job(worker)` for at least one worker and at most once for each, and returns when all who
  /// started have returned. Any worker but one may be late, absent or run after the others. So a job claims
  /// its work and holds no barrier, and no call returns while work is still unclaimed.
  virtual void run(FunctionRef<void(unsigned worker)> job) = 0;
};

}  // namespace gclab
