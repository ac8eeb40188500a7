// A program for `gclab run` to measure. Each mutator gets an object of its own, for its share of the work:
//
//   1. Each runs on a thread of its own.
//   2. Three times, the main thread has each drop something, and asks for a full collection.
//   3. The main thread digests each. The run's checksum is the wrapping sum of the digests.
#pragma once

#include <gclab/core/runtime/heap.hpp>
#include <gclab/core/runtime/request_log.hpp>

namespace gclab {

struct WorkloadSetup {
  Heap& heap;  ///< For types and Globals; it outlives the workload.
  double scale;
  std::int64_t seed;
  int mutators;
  int index;             ///< This share's, from 0.
  RequestLog& requests;  ///< This share's, if it serves any; it outlives the workload.
  double work = 1;       ///< Multiplies the churn, and leaves the live data as it is.
};

struct WorkloadTraits {
  /// The two sizes are what `gclab workloads` recommends for scale 1.
  Bytes heap_size = 1024_MiB;
  Bytes young_size = 128_MiB;
  bool heeds_work = false;  ///< Otherwise any work but 1 is refused.
};

/// It keeps its data in Globals, since the steps run on different mutators. Any step may throw OutOfMemory.
class Workload : public Part<Workload, const WorkloadSetup, WorkloadTraits> {
 public:
  static constexpr const char* kKind = "workload";

  virtual void run(Mutator& mutator) = 0;
  /// Unlinks part of what is live, so that a full collection has work. Rounds are 0, 1 and 2.
  virtual void drop(Mutator& /*mutator*/, int /*round*/) {}
  /// A number that depends on all that is still live, and on no collector.
  virtual std::uint64_t digest(Mutator& mutator) = 0;
};

}  // namespace gclab
