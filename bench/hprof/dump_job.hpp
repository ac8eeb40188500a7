// `gclab run FILE.hprof`: loads a dump, promotes it by young collections, then collects it fully four times.
//
// Invariant: only those collections are in the measured window. Loading and both checksums are outside.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <gclab/bench/hprof/liveness.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::hprof {

/// What the user chose of how to read a file.
struct DumpChoices {
  std::optional<std::uint64_t> dump;  ///< From 1.
  std::optional<Unreachable> fate;
};

/// The keys that `run` and `shape` share.
void add_reading_keys(Json& facts, std::uint64_t dump, std::uint64_t dumps,
                      const std::optional<Liveness>& liveness);

class DumpJob {
 public:
  /// Indexes the file, so that a heap can be sized for it. Throws DumpError.
  DumpJob(std::string path, const DumpChoices& choices);

  /// Until run().
  const ObjectIndex& index() const { return *index_; }

  /// Call it once. `fitted_flags` are those of the heap's that the user did not give. Throws DumpError.
  RunResult run(Heap& heap, const std::vector<std::string>& fitted_flags, EventSpool* spool = nullptr);

  /// After run(), unless the heap was too small.
  const std::optional<Liveness>& liveness() const { return liveness_; }
  /// Whether the checksum after collecting differed from the one before.
  bool graph_changed() const { return graph_changed_; }

 private:
  std::string path_;
  std::optional<Unreachable> fate_;
  ByteInput input_;
  std::optional<ObjectIndex> index_;
  std::chrono::duration<double> indexing_time_{};
  std::optional<Liveness> liveness_;
  bool graph_changed_ = false;
};

}  // namespace gclab::bench::hprof
