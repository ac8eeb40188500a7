// `gclab run FILE.hprof`: loads a dump, promotes it by young collections, then collects it fully four times.
//
// Invariant: only those collections are in the measured window. Loading and both checksums are outside.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <gclab/bench/hprof/object_index.hpp>
#include <gclab/bench/hprof/progress.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::hprof {

class DumpJob {
 public:
  /// Indexes the file, so that a heap can be sized for it. Throws DumpError.
  explicit DumpJob(std::string path);

  /// Until run().
  const ObjectIndex& index() const { return *index_; }

  /// Call it once. `fitted_flags` are those of the heap's that the user did not give. Throws DumpError.
  RunResult run(Heap& heap, const std::vector<std::string>& fitted_flags, EventSpool* spool = nullptr);

  /// Whether the checksum after collecting differed from the one before.
  bool graph_changed() const { return graph_changed_; }

 private:
  std::string path_;
  Progress progress_;
  ByteInput input_;
  std::optional<ObjectIndex> index_;
  std::chrono::duration<double> indexing_time_{};
  bool graph_changed_ = false;
};

}  // namespace gclab::bench::hprof
