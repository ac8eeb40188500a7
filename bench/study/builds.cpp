// The engines that are builds of gclab. This one is asked in the process, and another through its commands.
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/study/engine.hpp>
#include <gclab/bench/study/process.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::bench::study {
namespace {

class Build : public Engine {
 public:
  Build(Words plugins, Dialect dialect) : plugins_{std::move(plugins)}, dialect_{dialect} {}

  Words arguments_for(const Words& /*flags*/) const override {
    Words words = plugin_options();
    if (dialect_ != Dialect::kJdk8) append(words, {"--dialect", std::string{name_of(dialect_)}});
    return words;
  }

  Json identity(FileHashes& hashes) const override {
    Json json{{"plugins", Json::array()}, {"gclab", nullptr}, {"java", nullptr}};
    for (const std::string& path : plugins_) json["plugins"].push_back(hashes.json_of(path));
    return json;
  }

 protected:
  Dialect dialect() const { return dialect_; }
  Words plugin_options() const {
    Words words;
    for (const std::string& plugin : plugins_) append(words, {"--plugin", plugin});
    return words;
  }

 private:
  Words plugins_;
  Dialect dialect_;
};

class ThisBuild final : public Build {
 public:
  ThisBuild(Registry registry, Words plugins, Dialect dialect)
      : Build{std::move(plugins), dialect}, registry_{std::move(registry)} {}

  bool knows(const std::string& flag) const override {
    const auto [known, is_new] = known_.emplace(flag, true);
    try {
      if (is_new) parsed({flag});
    } catch (const ConfigError&) {
      known->second = false;
    }
    return known->second;
  }

  bool can_predict() const override { return true; }

  Sizing size(const Words& flags) const override {
    const HeapSizes sizes = registry_.size(parsed(flags));
    return {sizes.collector, sizes.origins.front().reason.starts_with("given"), sizes.young.maximum != 0_B,
            sizes.unheeded, sizes.warnings};
  }

  void check(const Input& /*input*/, const Words& /*options*/) const override {}

 private:
  FlagSet parsed(const Words& words) const {
    FlagSet flags = registry_.flags(dialect(), words);
    const detail::WorkerPlan names_exist{flags, registry_, /*pin_by_default=*/false};
    return flags;
  }

  Registry registry_;
  mutable std::map<std::string, bool> known_;
};

class OtherBuild final : public Build {
 public:
  OtherBuild(std::string command, Words plugins, Dialect dialect)
      : Build{std::move(plugins), dialect}, command_{std::move(command)} {
    if (!fs::is_regular_file(command_))
      throw ConfigError{fmt::format("there is no command {}; name another build's bin/gclab", command_)};
    std::string name;
    std::istringstream{output_of({command_, "--version"})} >> name >> version_;
    if (name != "gclab") throw ConfigError{command_ + " is not a gclab command"};
    run_help_ = output_of({command_, "run", "--help"});
    for (const Json& workload : ask("workloads", plugin_options()).at("workloads"))
      workloads_.push_back(workload.at("name"));
  }

  /// To compare two builds under unlike flags would mislead, so one that it lacks is refused.
  bool knows(const std::string& /*flag*/) const override { return true; }

  bool can_predict() const override {
    return output_of({command_, "flags"}).find("GCSimulated") != std::string::npos;
  }

  Sizing size(const Words& flags) const override {
    Words words = arguments_for(flags);
    append(words, flags);
    const Json& sizes = ask("sizes", words);
    Sizing sizing{sizes.at("collector"),
                  sizes.at("origins").at("collector").get<std::string>().starts_with("given"),
                  sizes.contains("young_max") && sizes["young_max"] > 0,
                  {},
                  sizes.at("warnings")};
    std::ranges::copy_if(flags, std::back_inserter(sizing.unheeded), [&](const std::string& flag) {
      return any_starts_with(sizing.warnings, flag + ' ') ||
             (flag.starts_with("-XX:ParallelGCThreads=") && sizes.at("parallel_gc_threads") == 0);
    });
    return sizing;
  }

  void check(const Input& input, const Words& options) const override {
    if (input.recording && run_help_.find(".gcr") == std::string::npos)
      throw ConfigError{fmt::format("{} is too old: gclab {} replays no recording", command_, version_)};
    if (!input.file() && std::ranges::count(workloads_, input.name) == 0)
      throw ConfigError{fmt::format(R"({} has no workload "{}")", command_, input.name)};
    for (const std::string& word : options) {
      if (word.starts_with("--") && run_help_.find(word + ' ') == std::string::npos)
        throw ConfigError{fmt::format("{} is too old: gclab {} has no {}", command_, version_, word)};
    }
  }

  /// Builds differ in whether they pin workers unasked.
  Words arguments_for(const Words& flags) const override {
    Words words = Build::arguments_for(flags);
    if (!any_starts_with(flags, "-XX:GCPinPolicy=") &&
        !any_starts_with(flags, "-XX:+BindGCTaskThreadsToCPUs"))
      words.emplace_back("-XX:GCPinPolicy=none");
    return words;
  }

  Json identity(FileHashes& hashes) const override {
    Json json = Build::identity(hashes);
    json["gclab"] = hashes.json_of(command_);
    json["gclab"]["version"] = version_;
    // The collectors are in the library, so the command alone may well be the same in two builds.
    const ScratchFolder scratch;
    run_process({"ldd", command_}, scratch.path() / "output", kPatience);
    std::istringstream lines{read_text(scratch.path() / "output")};
    for (std::string line; std::getline(lines, line);) {
      const std::size_t path = line.find("=> /");
      if (path == std::string::npos || line.find("libgclab") > path) continue;
      json["gclab"]["library"] = hashes.json_of(line.substr(path + 3, line.rfind(" (") - path - 3));
      json["gclab"]["build"] = hash_of_build({command_, json["gclab"]["library"]["path"]});
    }
    return json;
  }

 private:
  static constexpr double kPatience = 60;

  std::string output_of(const Words& command) const {
    const ScratchFolder scratch;
    const fs::path output = scratch.path() / "output";
    if (run_process(command, output, kPatience).succeeded()) return read_text(output);
    std::string said;
    std::getline(std::istringstream{read_text(output)}, said);
    throw ConfigError{fmt::format("{} says: {}", command_, said.empty() ? "nothing, and fails" : said)};
  }

  const Json& ask(const std::string& command, Words words) const {
    words.insert(words.begin(), {command_, command});
    Json& answer = answers_[words];
    if (!answer.is_null()) return answer;
    const ScratchFolder scratch;
    append(words, {"--json", scratch.path() / "answer.json"});
    output_of(words);
    answer = read_json(scratch.path() / "answer.json");
    if (answer["schema"] != 1) throw ConfigError{command_ + " writes results that this gclab cannot read"};
    return answer;
  }

  std::string command_;
  std::string version_;
  std::string run_help_;
  Words workloads_;
  mutable std::map<Words, Json> answers_;
};

}  // namespace

std::shared_ptr<const Engine> this_build(Registry registry, Words plugins, Dialect dialect) {
  return std::make_shared<ThisBuild>(std::move(registry), std::move(plugins), dialect);
}

std::shared_ptr<const Engine> other_build(const std::string& command, Words plugins, Dialect dialect) {
  return std::make_shared<OtherBuild>(command, std::move(plugins), dialect);
}

}  // namespace gclab::bench::study
