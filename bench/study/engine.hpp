// What can run a workload for a study: this build of gclab, another build, or a JVM. Each is run as
// `gclab run`, and gives the same result.
#pragma once

#include <memory>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/json.hpp>
#include <gclab/bench/study/inputs.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench::study {

/// What some flags come to.
struct Sizing {
  std::string collector;
  bool collector_is_chosen = true;  ///< By a flag, and not by default.
  bool has_fixed_generations = false;
  Words unheeded;
  Words warnings;
};

/// Its members throw ConfigError, which names the cause but no place.
class Engine {
 public:
  virtual ~Engine() = default;

  /// If not, a flag that is meant for every side does not go to this one.
  virtual bool knows(const std::string& flag) const = 0;
  /// Whether it has the simulated executor.
  virtual bool can_predict() const = 0;
  virtual Sizing size(const Words& flags) const = 0;
  /// Refuses an input, or one of the options, that it cannot run.
  virtual void check(const Input& input, const Words& options) const = 0;
  /// What a command takes, beside those flags, to run on this engine.
  virtual Words arguments_for(const Words& flags) const = 0;
  /// What ends the command for that input, after all flags.
  virtual Words ending_for(const Input& /*input*/) const { return {}; }
  /// Its `plugins`, `gclab` and `java`, with the `path` and `hash` of each file that results depend on.
  virtual Json identity(FileHashes& hashes) const = 0;
};

/// The registry has the plug-ins, whose paths are absolute.
std::shared_ptr<const Engine> this_build(Registry registry, Words plugins, Dialect dialect);
std::shared_ptr<const Engine> other_build(const std::string& command, Words plugins, Dialect dialect);
std::shared_ptr<const Engine> jvm_at(const std::string& where);

}  // namespace gclab::bench::study
