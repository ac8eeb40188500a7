#include <fmt/format.h>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/study/attempt.hpp>
#include <gclab/bench/study/machine.hpp>
#include <gclab/bench/study/plan.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/runner.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench::study {
namespace {

/// The files whose contents a result depends on. Hashed once; after that their times are enough.
class Ingredients {
 public:
  Ingredients(const Folder& folder, std::span<const Turn> turns) {
    for (const std::string& path : files_of_this_build()) times_[path] = time_of(path);
    if (folder.plan().at("build").at("hash") != hash_of_this_build()) refuse("the build of gclab");
    for (const Turn& turn : turns) {
      add_files_in(folder.side_of(turn));
      add_files_in(folder.input_of(turn).at("dump"));
      add_files_in(folder.input_of(turn).at("recording"));
    }
  }

  void check() const {
    for (const auto& [path, time] : times_) {
      if (time_of(path) != time) refuse(path);
    }
  }

 private:
  static fs::file_time_type time_of(const std::string& path) {
    std::error_code gives_the_earliest_time;
    return fs::last_write_time(path, gives_the_earliest_time);
  }

  [[noreturn]] static void refuse(const std::string& what) {
    throw ConfigError{what + " has changed since the study began, so it stops here"};
  }

  void add_files_in(const Json& entry) {
    if (!entry.is_structured()) return;
    for (const Json& part : entry) add_files_in(part);
    if (!entry.contains("path")) return;
    const std::string path = entry["path"];
    if (times_.emplace(path, time_of(path)).second && entry.at("hash") != hash_of_file(path)) refuse(path);
  }

  std::map<std::string, fs::file_time_type> times_;
};

/// The record, but for the machine.
Json run_turn(const Folder& folder, const Turn& turn, const LoadMeter& load) {
  const Json& settings = folder.plan().at("settings");
  const Json& input = folder.input_of(turn);
  const Json& cell = folder.cell_of(turn);
  const Json& other_build = folder.side_of(turn).at("gclab");
  std::vector<std::string> arguments = cell.at("arguments");
  const bool takes_default = cell.at("threads").is_null();
  const unsigned threads =
      takes_default ? default_worker_count(usable_cpu_count()) : cell["threads"].get<unsigned>();
  if (takes_default && cell.value("has_workers", true))
    add_options(arguments, {fmt::format("-XX:ParallelGCThreads={}", threads)});
  add_options(arguments, {"-Xloggc:gc.log"});

  Json record{{"cell", turn.cell},
              {"round", turn.round},
              {"position", turn.position},
              {"seed", input.at("options").is_null() ? Json() : input["options"].at("seed")},
              {"threads", threads},
              {"build", folder.plan().at("build").at("hash")},
              {"started", utc_now()}};
  record.update(load.reading());
  const std::uint64_t throttled = detail::cgroup_limits().throttled_periods;
  const auto text_or_none = [](const Json& text) {
    return text.is_null() ? std::nullopt : std::optional{text.get<std::string>()};
  };
  // A checksum is of the replay's graph, which the real program does not give.
  const bool runs_program = !input.at("recording").is_null() && !folder.side_of(turn).at("java").is_null();
  const Attempt done = attempt(arguments, folder.path_of(turn), settings.at("timeout"),
                               runs_program ? std::nullopt : text_or_none(input.at("checksum")),
                               text_or_none(other_build.is_null() ? Json() : other_build.at("path")));
  record.update({{"outcome", name_of(done.ending)},
                 {"detail", done.ending == Ending::kOk ? Json() : Json(done.detail)},
                 {"command", done.command},
                 {"seconds", done.seconds},
                 {"wall_seconds", or_null(done.wall_seconds)},
                 {"prediction", done.is_prediction || cell.value("prediction", false)},
                 {"throttled", detail::cgroup_limits().throttled_periods > throttled}});
  return record;
}

fs::path file_of_machine(const Folder& folder, const std::string& id) {
  return folder.path() / "machines" / (id + ".json");
}

}  // namespace

void run_here(const Folder& folder, std::span<const Turn> turns) {
  if (turns.empty()) return;
  const Ingredients ingredients{folder, turns};
  const Json machine = machine_json();
  const std::string id = id_of_machine(machine);
  fs::create_directories(folder.path() / "machines");
  write_json(file_of_machine(folder, id), machine);

  std::size_t done = folder.invocations() - turns.size();
  ProgressBar progress{done, folder.invocations()};
  progress.show(done);
  const LoadMeter load;
  for (const Turn& turn : turns) {
    Json record = run_turn(folder, turn, load);
    record["machine"] = id;
    ingredients.check();
    const fs::path path = folder.path_of(turn);
    write_json(path / "invocation.json", record);
    if (record["outcome"] == name_of(Ending::kCrash) || record["outcome"] == name_of(Ending::kWrongResult))
      progress.warn(fmt::format("{}: {}", path.string(), record["detail"].get<std::string>()));
    progress.show(++done);
  }
}

void check_same_machine(const Folder& folder) {
  if (fs::exists(file_of_machine(folder, id_of_machine(machine_json())))) return;
  bool has_results = false;  // Those of another build are kept apart in any case.
  folder.for_each_record([&](const Turn& /*turn*/, const Json& record) {
    has_results = has_results || folder.is_of_this_build(record);
  });
  if (!has_results) return;
  throw ConfigError{fmt::format(
      "{} has results from another machine, or from other CPUs or settings of this one (see its folder "
      "\"machines\"); go on there, or give another --out",
      folder.path().string())};
}

}  // namespace gclab::bench::study
