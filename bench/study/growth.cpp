#include <set>

#include <fmt/format.h>

#include <gclab/bench/base/output.hpp>
#include <gclab/bench/study/growth.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench::study {
namespace {

constexpr const char* kCounts = R"(the study's "predict" or "threads")";

/// The hashes of all the files in it. A file may move.
std::set<std::string> hashes_in(const Json& entry) {
  std::set<std::string> hashes;
  if (entry.contains("hash")) hashes.insert(entry["hash"].get<std::string>());
  if (entry.is_structured()) {
    for (const Json& part : entry) hashes.merge(hashes_in(part));
  }
  return hashes;
}

/// Empty for a built-in workload.
std::set<std::string> contents_of(const Json& input) {
  return hashes_in(input.at("dump").is_null() ? input.at("recording") : input["dump"]);
}

/// Equal for two cells that would run alike.
std::string identity_of(const Json& cell, std::size_t input, bool default_threads) {
  const Json& multiple = cell.at("heap_multiple");
  return fmt::format("{} {} {} {} {} {}", input, cell.at("collector").dump(),
                     default_threads ? "" : cell.at("threads").dump(), cell.value("prediction", false),
                     multiple.is_null()
                         ? cell.at("heap_bytes").dump() + (cell.at("heap") == "recommended" ? "r" : "")
                         : multiple.dump(),
                     nlohmann::json(cell.at("vary")).dump());
}

std::size_t count_thread_counts(const Json& plan) {
  std::set<std::string> counts;
  for (const Json& cell : plan.at("cells")) {
    if (cell.value("has_workers", true)) counts.insert(cell.at("threads").dump());
  }
  return counts.size();
}

/// The positions below `count`: those that are `first`, and then the others.
std::vector<std::size_t> followed_by_the_rest(std::vector<std::size_t> first, std::size_t count) {
  const std::set<std::size_t> taken{first.begin(), first.end()};
  for (std::size_t position = 0; position < count; ++position) {
    if (!taken.contains(position)) first.push_back(position);
  }
  return first;
}

}  // namespace

Growth::Growth(const Folder& folder, Json outline) : folder_{folder}, outline_(std::move(outline)) {
  const Json& stored = folder.plan();
  Json& settings = outline_["settings"];
  Json& rounds = settings["invocations"];
  if (!settings["precision"].is_null() || !settings["budget"].is_null()) rounds = folder.rounds();
  if (rounds < folder.rounds()) {
    throw ConfigError{
        fmt::format("{} has {} rounds, and a study can only grow; ask for as many, or give another --out",
                    folder.path().string(), folder.rounds())};
  }
  try {
    check_settings();
    match_inputs();
    match_cells();
    match_sides();
    outline_["created"] = stored.at("created");
    outline_["earlier_builds"] = stored.at("earlier_builds");
    if (stored["build"].at("hash") != outline_["build"]["hash"])
      outline_["earlier_builds"].push_back(stored["build"]);
  } catch (const Json::exception&) {
    throw ConfigError{(folder.path() / "study.json").string() + " is damaged"};
  }
}

void Growth::refuse(const std::string& changed, std::string_view remedy) const {
  throw ConfigError{fmt::format("{} has changed since {} was begun; {}, or give another --out", changed,
                                folder_.path().string(), remedy)};
}

void Growth::check_settings() const {
  const Json& stored = folder_.plan()["settings"];
  for (const std::string key : {"shuffle_seed", "warmup", "window", "latency", "dump", "unreachable",
                                "timeout", "dialect", "reference", "default_threads", "flags"}) {
    const Json& value = outline_["settings"][key];
    if (stored.value(key, value) != value)
      refuse(key == "default_threads" ? kCounts : fmt::format(R"(the study's "{}")", key));
  }
  if (outline_["settings"]["default_threads"] == false && count_thread_counts(folder_.plan()) == 1 &&
      count_thread_counts(outline_) > 1) {
    refuse(kCounts, "several counts turn adaptive sizing off, unlike one, so undo that");
  }
}

void Growth::match_inputs() {
  const Json& sides = folder_.plan()["variants"];
  const bool has_jvm =
      std::any_of(sides.begin(), sides.end(), [](const Json& side) { return !side.at("java").is_null(); });
  Json& inputs = outline_["workloads"];
  for (const Json& stored : folder_.plan()["workloads"]) {
    const auto is_namesake = [&](const Json& input) { return input["name"] == stored.at("name"); };
    const auto found = std::find_if(inputs.begin(), inputs.end(), [&](const Json& input) {
      if (input["options"] != stored.at("options") || contents_of(input) != contents_of(stored)) return false;
      return is_namesake(input) ||
             (!contents_of(stored).empty() && std::none_of(inputs.begin(), inputs.end(), is_namesake));
    });
    if (found == inputs.end()) {
      const auto namesake = std::find_if(inputs.begin(), inputs.end(), is_namesake);
      if (namesake != inputs.end() && !stored["recording"].is_null() &&
          contents_of(*namesake) != contents_of(stored))
        refuse("the recording " + stored["name"].get<std::string>());
      for (const char* key : kWorkloadOptions) {
        if (namesake != inputs.end() && stored["options"].is_object() &&
            (*namesake)["options"][key] != stored["options"].at(key))
          refuse(fmt::format(R"(the study's "{}")", key));
      }
      refuse("a workload or dump of the study", "give " + stored["name"].get<std::string>() + " as it was");
    }
    if (has_jvm && (*found)["command"] != stored.value("command", Json()))
      refuse(R"(the "command" of )" + stored["name"].get<std::string>());
    // The program may only have moved.
    if (const Json earlier = stored.value("directory", Json()); has_jvm && (*found)["directory"] != earlier) {
      complain(fmt::format("warning: the command of {} ran in {} and now runs in {}; the runs are pooled",
                           stored["name"].get<std::string>(), earlier.dump(), (*found)["directory"].dump()));
    }
    inputs_.push_back(found - inputs.begin());
    (*found)["name"] = stored["name"];
    for (const auto& [key, value] : stored.items()) found->emplace(key, Json(value));
  }
}

void Growth::match_cells() {
  const bool default_threads = outline_["settings"]["default_threads"];
  Json& cells = outline_["cells"];
  std::map<std::string, std::size_t> positions;
  for (Json& cell : cells) {
    positions.emplace(identity_of(cell, cell["input"], default_threads), positions.size());
    cell["joined"] = folder_.rounds();
    cell["workload"] = outline_["workloads"][cell["input"].get<std::size_t>()]["name"];
  }
  for (const Json& stored : folder_.plan()["cells"]) {
    const auto found = positions.find(identity_of(stored, inputs_[stored["input"]], default_threads));
    if (found == positions.end()) {
      refuse("a collector, thread count, varied flag or heap of the study",
             fmt::format("keep the {}cell with collector {}, threads {}, heap {} and varied flags {}",
                         stored.value("prediction", false) ? "predicted " : "", stored["collector"].dump(),
                         stored["threads"].dump(), stored["heap"].dump(), stored["vary"].dump()));
    }
    cells_.push_back(found->second);
    cells[found->second].update({{"threads", stored["threads"]}, {"joined", stored.value("joined", 0)}});
  }
}

void Growth::match_sides() {
  const Json& plan = folder_.plan();
  for (Json& side : outline_["variants"]) {
    const auto stored = std::find_if(plan["variants"].begin(), plan["variants"].end(),
                                     [&](const Json& each) { return each["name"] == side["name"]; });
    if (stored == plan["variants"].end()) continue;
    const std::string name = side["name"];
    for (const char* key : {"collector", "flags"}) {
      if (stored->at(key) != side[key]) refuse(fmt::format(R"("{}" of the variant "{}")", key, name));
    }
    if (hashes_in(stored->at("java")) != hashes_in(side["java"]))
      refuse(fmt::format(R"(the JVM of "{}")", name));
    if (hashes_in(stored->at("gclab")) != hashes_in(side["gclab"]))
      refuse(fmt::format(R"(the build of "{}")", name));
    if (is_upgrade()) continue;
    if (!std::ranges::includes(hashes_in(side["plugins"]), hashes_in(stored->at("plugins")))) {
      close(side, *stored, "a plug-in");
    } else if (stored->at("build") != side["build"]) {
      close(side, *stored, "the build of gclab");
    }
  }
}

/// A side whose code is gone can stand beside new ones, if it has nothing left to run.
void Growth::close(Json& side, const Json& stored, const std::string& changed) const {
  const auto count_cells = [&](const Json& plan) {
    return std::count_if(plan["cells"].begin(), plan["cells"].end(),
                         [&](const Json& cell) { return cell["collector"] == side["name"]; });
  };
  const auto is_its = [&](const Turn& turn) { return folder_.side_of(turn)["name"] == side["name"]; };
  const bool has_more_to_run = outline_["settings"]["invocations"] != folder_.rounds() ||
                               count_cells(outline_) != count_cells(folder_.plan()) ||
                               std::ranges::any_of(folder_.state().pending, is_its);
  const bool gains_a_side = outline_["variants"].size() > folder_.plan()["variants"].size();
  if (has_more_to_run || !(gains_a_side || stored.contains("closed")))
    refuse(changed, fmt::format("undo that, add only new sides to a finished {}", side["name"].dump()));
  side = stored;
  side["closed"] = true;
}

Json Growth::merged() const {
  Json plan = outline_;
  plan["workloads"].clear();
  plan["cells"].clear();
  std::map<std::size_t, std::size_t> new_positions;
  for (const std::size_t position : followed_by_the_rest(inputs_, outline_["workloads"].size())) {
    new_positions.emplace(position, new_positions.size());
    plan["workloads"].push_back(outline_["workloads"][position]);
  }
  for (const std::size_t position : followed_by_the_rest(cells_, outline_["cells"].size())) {
    Json& cell = plan["cells"].emplace_back(outline_["cells"][position]);
    cell["input"] = new_positions.at(cell["input"]);
  }
  return plan;
}

Json Growth::next_plan(bool has_work) const {
  const Json& stored = folder_.plan();
  Json grown = merged();
  const auto differs = [&](const char* key) { return grown[key] != stored.at(key); };
  if (has_work && (differs("settings") || differs("variants") || differs("cells"))) return grown;

  const Json& baseline = grown["settings"]["baseline"];
  if (grown["name"] == stored.value("name", Json()) &&
      baseline == stored["settings"].value("baseline", Json()))
    return {};
  Json relabelled = stored;
  relabelled["name"] = grown["name"];
  relabelled["settings"]["baseline"] = baseline;
  return relabelled;
}

}  // namespace gclab::bench::study
