// Runs VM operations, one at a time and between collections.
#pragma once

#include <future>
#include <memory>

#include <gclab/core/mutator/mutator.hpp>
#include <gclab/core/mutator/vm_operation.hpp>
#include <gclab/core/os/service_thread.hpp>

namespace gclab::detail {

class Operations {
 public:
  explicit Operations(Runtime& runtime) : runtime_{runtime} {}

  /// `requester` is null for a thread that is no mutator.
  bool execute(SafepointState* requester, VmOperation& operation);
  std::future<bool> submit(std::unique_ptr<VmOperation> operation);

 private:
  Runtime& runtime_;
  ServiceThread<bool> submitter_{"gclab-submit"};
};

}  // namespace gclab::detail
