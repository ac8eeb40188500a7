// Which CPU each worker is meant for, and whether they all got theirs.
#pragma once

#include <atomic>
#include <vector>

#include <gclab/core/base/warnings.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {

class Pinning {
 public:
  /// Of nobody.
  Pinning() = default;
  /// `cpus` is by worker, and the other two outlive this.
  Pinning(std::vector<unsigned> cpus, const Topology& topology, Warnings& warnings)
      : cpus_{std::move(cpus)}, topology_{&topology}, warnings_{&warnings} {}

  bool wanted() const { return !cpus_.empty(); }

  /// Moves the calling thread to that worker's CPU, if pinning is wanted.
  void pin(unsigned worker) {
    if (!wanted() || topology_->pin(cpus_[worker])) return;
    refused_ = true;
    warnings_->add("the workers could not all be pinned to CPUs", warning_code::kNotPinned);
  }

  /// By worker. Empty once the kernel has refused one.
  std::vector<unsigned> obtained() const { return refused_ ? std::vector<unsigned>{} : cpus_; }

 private:
  std::vector<unsigned> cpus_;
  const Topology* topology_ = nullptr;
  Warnings* warnings_ = nullptr;
  std::atomic<bool> refused_{false};
};

}  // namespace gclab
