#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/output.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/bench/study/files.hpp>
#include <gclab/bench/study/hashes.hpp>
#include <gclab/bench/study/heap_search.hpp>
#include <gclab/bench/study/plan.hpp>

namespace gclab::bench::study {
namespace {

Json texts_of(const std::vector<Item>& items) {
  Json texts = Json::array();
  for (const Item& item : items) texts.push_back(item.text);
  return texts;
}

Json file_json(const std::string& path) { return {{"path", path}, {"hash", hash_of_file(path)}}; }

/// The part of a plan that nothing has to run for.
Json outline_of(const Grid& grid) {
  const Study& study = grid.study();
  Json plan{{"settings",
             {{"invocations", study.invocations},
              {"scale", study.scale},
              {"mutators", study.mutators},
              {"seed", study.seed},
              {"shuffle_seed", study.shuffle_seed},
              {"warmup", study.warmup},
              {"window", study.window},
              {"dump", study.dump.value_or(1)},
              {"unreachable", study.unreachable ? Json(*study.unreachable) : Json()},
              {"timeout", study.timeout},
              {"dialect", name_of(study.dialect)},
              {"reference", study.reference.text},
              {"default_threads", study.threads.empty()},
              {"flags", texts_of(study.flags)},
              {"vary", Json::object()}}},
            {"build", build_json()},
            {"plugins", Json::array()}};
  plan["build"]["hash"] = hash_of_this_build();
  for (const auto& [name, values] : study.vary) plan["settings"]["vary"][name.text] = texts_of(values);
  for (const std::string& path : grid.plugins()) plan["plugins"].push_back(file_json(path));
  for (const auto& [name, dump] : grid.inputs())
    plan["workloads"].push_back({{"name", name}, {"dump", dump ? file_json(*dump) : Json()}});
  for (const Cell& cell : grid.cells()) {
    Json varied = Json::object();
    for (const auto& [name, value] : cell.varied) varied[name] = value;
    plan["cells"].push_back({{"workload", grid.inputs()[cell.input].name},
                             {"collector", cell.collector},
                             {"threads", cell.threads ? Json(*cell.threads) : Json()},
                             {"heap", cell.heap.label},
                             {"heap_multiple", cell.heap.multiple ? Json(*cell.heap.multiple) : Json()},
                             {"vary", varied}});
  }
  return plan;
}

/// Whether `whole` has all that `part` has. It may have more keys in any entry of a list, and a thread count
/// where `part` leaves that open.
bool extends(const Json& whole, const Json& part) {
  if (!part.is_array() || !whole.is_array() || whole.size() != part.size()) return false;
  for (std::size_t index = 0; index < part.size(); ++index) {
    for (const auto& [key, value] : part[index].items()) {
      if (key == "threads" && value.is_null()) continue;
      if (whole[index].value(key, Json()) != value) return false;
    }
  }
  return true;
}

}  // namespace

Json make_plan(const Grid& grid, std::vector<Json> surveys, const std::vector<std::string>& command_line) {
  const Study& study = grid.study();
  Json plan{{"name", study.name},
            {"created", utc_now()},
            {"command", command_line},
            {"study_hash",
             study.file && fs::is_regular_file(*study.file) ? Json(hash_of_file(*study.file)) : Json()}};
  plan.update(outline_of(grid));
  for (std::size_t input = 0; input < grid.inputs().size(); ++input) {
    if (const Json& shape = surveys[input]["shape"]; shape.contains("notes")) {
      for (const Json& note : shape["notes"]) complain(note.get<std::string>());
    }
    if (surveys[input].contains("warning")) {
      complain(fmt::format("warning: {} has no checksum to compare with, since under {}: {}",
                           grid.inputs()[input].name, study.reference.text,
                           surveys[input]["warning"].get<std::string>()));
      surveys[input].erase("warning");
    }
    plan["workloads"][input].update(surveys[input]);
  }
  for (std::size_t index = 0; index < grid.cells().size(); ++index) {
    const Cell& cell = grid.cells()[index];
    const Json& minimum = plan["workloads"][cell.input]["minimum_heap"];
    const Bytes heap =
        cell.heap.multiple ? multiple_of({minimum["bytes"]}, *cell.heap.multiple) : cell.heap.size;
    plan["cells"][index]["heap_bytes"] = heap.count;
    plan["cells"][index]["has_workers"] = cell.has_workers;
    plan["cells"][index]["arguments"] = grid.arguments_of(cell, heap);
  }
  return plan;
}

std::optional<std::string> difference(const Json& plan, const Grid& grid) {
  const Json outline = outline_of(grid);
  for (const auto& [key, value] : outline["settings"].items()) {
    if (plan.at("settings").value(key, value) == value) continue;
    return fmt::format(R"(the study's "{}")", key == "default_threads" ? "threads" : key);
  }
  if (!extends(plan.at("workloads"), outline["workloads"])) return "a workload or dump of the study";
  if (!extends(plan.at("cells"), outline["cells"])) return "a collector, thread count or heap of the study";
  if (plan.at("plugins") != outline["plugins"]) return "a plug-in";
  if (plan.at("build").at("hash") != outline["build"]["hash"]) return "the build of gclab";
  return std::nullopt;
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace gclab::bench::study
