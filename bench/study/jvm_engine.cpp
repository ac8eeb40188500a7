// The engine that is a JVM. Each question starts one, so the answers are kept.
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/study/engine.hpp>

namespace gclab::bench::study {
namespace {

void check_program(const Input& input, const Words& options) {
  if (!input.program) {
    throw ConfigError{fmt::format(
        R"(a JVM cannot run {0}: a recording holds no command, so state one as command = ["java", ...] below [workload."{0}"])",
        input.name)};
  }
  if (!std::filesystem::is_directory(input.program->directory))
    throw ConfigError{fmt::format("the command of {} is to run in {}, which is no folder", input.name,
                                  input.program->directory)};
  const auto warmup = std::ranges::find(options, "--warmup");
  if (input.settings.mutators != 1 || input.settings.work != 1 ||
      (warmup != options.end() && warmup[1] != "0")) {
    throw ConfigError{fmt::format(
        "a JVM runs the program of {} once, as it is, so that takes mutators = 1, work = 1 and warmup = 0",
        input.name)};
  }
}

class JvmEngine final : public Engine {
 public:
  explicit JvmEngine(const std::string& where) : jdk_{jvm::Jdk::at(where)} {}

  bool knows(const std::string& flag) const override {
    if (!known_.contains(flag)) known_.emplace(flag, jdk_.knows(flag));
    return known_.at(flag);
  }

  bool can_predict() const override { return false; }

  Sizing size(const Words& flags) const override {
    if (!collectors_.contains(flags)) collectors_.emplace(flags, jdk_.collector_under(flags));
    const std::string& collector = collectors_.at(flags);
    const bool has_regions = collector == "g1" || collector == "zgc" || collector == "shenandoah";
    const auto chooses = [](const std::string& flag) {
      return flag.starts_with("-XX:GCCollector=") || jvm::switches_collector(flag);
    };
    Sizing sizing{collector, std::ranges::any_of(flags, chooses), !has_regions};
    std::ranges::copy_if(flags, std::back_inserter(sizing.unheeded), [&](const std::string& flag) {
      return collector == "serial" && flag.starts_with("-XX:ParallelGCThreads=");
    });
    return sizing;
  }

  void check(const Input& input, const Words& options) const override {
    if (input.recording) return check_program(input, options);
    if (input.dump || !jvm::has_twin(input.name))
      throw ConfigError{fmt::format("a JVM cannot run {}, which has no Java twin", input.name)};
  }

  Words ending_for(const Input& input) const override {
    if (!input.program) return {};
    Words words{"--directory", input.program->directory, "--"};
    append(words, input.program->command);
    return words;
  }

  Words arguments_for(const Words& /*flags*/) const override { return {"--java", jdk_.home}; }

  Json identity(FileHashes& hashes) const override {
    Json java{{"home", jdk_.home.string()}, {"version", jdk_.version}, {"vm", jdk_.vm}};
    java.update(hashes.json_of(jdk_.library));
    return {{"plugins", Json::array()}, {"gclab", nullptr}, {"java", java}};
  }

 private:
  jvm::Jdk jdk_;
  mutable std::map<std::string, bool> known_;
  mutable std::map<Words, std::string> collectors_;
};

}  // namespace

std::shared_ptr<const Engine> jvm_at(const std::string& where) { return std::make_shared<JvmEngine>(where); }

}  // namespace gclab::bench::study
