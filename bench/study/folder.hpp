// A study's folder (docs/reference/studies.md): its plan, the order of its invocations, and which have run.
//
// Invariant: an invocation has run if and only if its invocation.json can be read. That file is written last
// and by a rename, so a sweep may be killed at any moment.
#pragma once

#include <map>

#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>

namespace gclab::bench::study {

/// One invocation.
struct Turn {
  std::size_t round;
  std::size_t cell;
  std::size_t position;  ///< In its round.
};

class Folder {
 public:
  /// Throws ConfigError unless it holds a plan that this version can read.
  explicit Folder(const fs::path& path) : Folder{path, read_json(path / "study.json")} {}
  /// The folder as it would be with that plan.
  Folder(const fs::path& path, Json plan);

  const fs::path& path() const { return path_; }
  /// With the keys that an earlier release left out.
  const Json& plan() const { return plan_; }
  std::size_t rounds() const { return rounds_; }
  std::size_t invocations() const { return rounds_ * side_of_cell_.size(); }
  /// Its position among the plan's workloads.
  std::size_t workload_of(const Turn& turn) const { return cell_of(turn)["input"]; }
  const Json& cell_of(const Turn& turn) const { return plan_["cells"][turn.cell]; }
  const Json& input_of(const Turn& turn) const { return plan_["workloads"][workload_of(turn)]; }
  const Json& side_of(const Turn& turn) const { return plan_["variants"][side_of_cell_[turn.cell]]; }
  fs::path path_of(const Turn& turn) const;

  struct State {
    std::vector<Turn> pending;  ///< In the order in which they are to run.
    std::map<std::string, std::size_t> outcomes;
  };
  State state() const;
  /// Each cell once, shuffled by the study's seed.
  std::vector<Turn> turns_of(std::size_t round) const;
  /// Empty if it has not run.
  std::string outcome_of(const Turn& turn) const;
  /// Visits the invocation.json of each turn that has run.
  void for_each_record(FunctionRef<void(const Turn&, const Json&)> visit) const;
  bool is_of_this_build(const Json& record) const;

 private:
  fs::path path_;
  Json plan_;
  std::size_t rounds_;
  std::vector<std::size_t> side_of_cell_;
  /// By round and cell. A record is never rewritten, so each is read once.
  mutable std::map<std::pair<std::size_t, std::size_t>, std::string> outcomes_;
};

/// Keeps other sweeps out of a folder, which it makes if need be. The lock ends with the process.
void lock_folder(const fs::path& path);

}  // namespace gclab::bench::study
