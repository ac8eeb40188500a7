#include <algorithm>
#include <numeric>
#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <gclab/bench/study/folder.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {

Folder::Folder(const fs::path& path) : path_{fs::absolute(path)}, plan_(read_json(path / "study.json")) {
  const std::string file = path / "study.json";
  try {
    if (plan_.at("schema") != 1) throw ConfigError{file + " is from a later version of gclab"};
    rounds_ = plan_.at("settings").at("invocations");
    std::map<std::string, std::size_t> workloads;
    for (const Json& workload : plan_.at("workloads"))
      workloads.emplace(workload.at("name"), workloads.size());
    for (const Json& cell : plan_.at("cells")) workload_of_cell_.push_back(workloads[cell.at("workload")]);
  } catch (const Json::exception&) {
    throw ConfigError{file + " is missing, damaged or not a study's plan"};
  }
}

fs::path Folder::path_of(const Turn& turn) const {
  return path_ / "runs" / std::to_string(turn.round) / std::to_string(turn.cell);
}

std::vector<Turn> Folder::turns_of(std::size_t round) const {
  const std::uint64_t seed = plan_.at("settings").at("shuffle_seed");
  std::seed_seq seeds{seed, seed >> 32, std::uint64_t{round}};
  std::vector<std::size_t> cells(workload_of_cell_.size());
  std::iota(cells.begin(), cells.end(), 0);
  std::ranges::shuffle(cells, std::mt19937_64{seeds});
  std::vector<Turn> turns;
  turns.reserve(cells.size());
  for (const std::size_t cell : cells) turns.push_back({round, cell, turns.size()});
  return turns;
}

std::string Folder::outcome_of(const Turn& turn) const {
  Json record = read_json(path_of(turn) / "invocation.json");
  return record["outcome"].is_string() ? record["outcome"].get<std::string>() : "";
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
