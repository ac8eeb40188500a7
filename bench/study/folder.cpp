#include <algorithm>
#include <numeric>
#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <gclab/bench/study/folder.hpp>
#include <gclab/bench/study/study.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {

namespace {

/// A plan from before there were variants has one input for each workload, and one side for each collector.
void add_later_keys(Json& plan) {
  if (plan.contains("variants")) return;
  Json& settings = plan.at("settings");
  settings.update({{"work", 1}, {"latency", true}});
  std::map<std::string, std::size_t> inputs;
  for (Json& input : plan.at("workloads")) {
    inputs.emplace(input.at("name"), inputs.size());
    input["options"] = nullptr;
    if (!input.at("dump").is_null()) continue;
    for (const char* key : kWorkloadOptions) input["options"][key] = settings.at(key);
  }
  Json sides = Json::array();
  for (Json& cell : plan.at("cells")) {
    cell["input"] = inputs.at(cell.at("workload"));
    const Json side{{"name", cell.at("collector")},
                    {"collector", cell["collector"]},
                    {"flags", Json::array()},
                    {"plugins", plan.at("plugins")},
                    {"gclab", nullptr},
                    {"java", nullptr},
                    {"build", plan.at("build").at("hash")}};
    if (std::count(sides.begin(), sides.end(), side) == 0) sides.push_back(side);
  }
  plan.update({{"variants", sides}, {"earlier_builds", Json::array()}});
}

}  // namespace

Folder::Folder(const fs::path& path, Json plan) : path_{fs::absolute(path)}, plan_(std::move(plan)) {
  const std::string file = path / "study.json";
  try {
    if (plan_.at("schema") != 1) throw ConfigError{file + " is from a later version of gclab"};
    add_later_keys(plan_);
    for (Json& input : plan_.at("workloads")) input.emplace("recording", nullptr);
    rounds_ = plan_.at("settings").at("invocations");
    std::map<std::string, std::size_t> sides;
    for (const Json& side : plan_.at("variants")) sides.emplace(side.at("name"), sides.size());
    for (const Json& cell : plan_.at("cells")) {
      plan_.at("workloads").at(cell.at("input").get<std::size_t>()).at("name");
      side_of_cell_.push_back(sides.at(cell.at("collector")));
    }
    return;
  } catch (const Json::exception&) {
  } catch (const std::out_of_range&) {
  }
  throw ConfigError{file + " is missing, damaged or not a study's plan"};
}

fs::path Folder::path_of(const Turn& turn) const {
  return path_ / "runs" / std::to_string(turn.round) / std::to_string(turn.cell);
}

std::vector<Turn> Folder::turns_of(std::size_t round) const {
  const std::uint64_t seed = plan_.at("settings").at("shuffle_seed");
  std::seed_seq seeds{seed, seed >> 32, std::uint64_t{round}};
  std::vector<std::size_t> cells(side_of_cell_.size());
  std::iota(cells.begin(), cells.end(), 0);
  std::ranges::shuffle(cells, std::mt19937_64{seeds});
  std::vector<Turn> turns;
  turns.reserve(cells.size());
  for (const std::size_t cell : cells) turns.push_back({round, cell, turns.size()});
  return turns;
}

std::string Folder::outcome_of(const Turn& turn) const {
  std::string& outcome = outcomes_[{turn.round, turn.cell}];
  if (!outcome.empty()) return outcome;
  Json record = read_json(path_of(turn) / "invocation.json");
  if (record["outcome"].is_string()) outcome = record["outcome"].get<std::string>();
  return outcome;
}

Folder::State Folder::state() const {
  State state;
  for (std::size_t round = 0; round < rounds_; ++round) {
    for (const Turn& turn : turns_of(round)) {
      if (const std::string outcome = outcome_of(turn); outcome.empty()) {
        state.pending.push_back(turn);
      } else {
        ++state.outcomes[outcome];
      }
    }
  }
  return state;
}

void Folder::for_each_record(FunctionRef<void(const Turn&, const Json&)> visit) const {
  for (std::size_t round = 0; round < rounds_; ++round) {
    for (const Turn& turn : turns_of(round)) {
      if (const Json record = read_json(path_of(turn) / "invocation.json"); record.contains("outcome"))
        visit(turn, record);
    }
  }
}

bool Folder::is_of_this_build(const Json& record) const {
  return record.contains("build") ? record["build"] == plan_["build"]["hash"]
                                  : plan_["earlier_builds"].empty();
}

void lock_folder(const fs::path& path) {
  std::error_code reported_on_opening;
  fs::create_directories(path, reported_on_opening);
  const int lock = open((path / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) throw std::system_error{errno, std::generic_category(), "cannot write in " + path.string()};
  // Some cluster file systems have no locks at all, and that is no reason to stop.
  if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw ConfigError{fmt::format("another sweep is running in {}", path.string())};
}

}  // namespace gclab::bench::study
