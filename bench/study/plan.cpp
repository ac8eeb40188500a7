#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/output.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/bench/study/heap_search.hpp>
#include <gclab/bench/study/plan.hpp>

namespace gclab::bench::study {
namespace {

/// Those that do not apply to it are null.
Json options_json(const Input& input) {
  const WorkloadSettings& settings = input.settings;
  Json options{{"scale", settings.scale},
               {"mutators", settings.mutators},
               {"seed", settings.seed},
               {"work", settings.work}};
  for (const char* key : kWorkloadOptions) {
    if (!input.takes(key)) options[key] = nullptr;
  }
  return options;
}

Json input_json(const Input& input, FileHashes& hashes) {
  return {{"name", input.name},
          {"options", input.dump ? Json() : options_json(input)},
          {"dump", input.dump ? hashes.json_of(*input.dump) : Json()},
          {"recording", input.recording ? hashes.json_of(*input.recording) : Json()},
          {"command", input.program ? Json(input.program->command) : Json()},
          {"directory", input.program ? Json(input.program->directory) : Json()}};
}

/// The option's one value, or a list of all that it takes.
Json values_of(const std::string& option, const Grid& grid) {
  Json values = Json::array();
  for (const Input& input : grid.inputs()) {
    const Json value = options_json(input)[option];
    if (!value.is_null() && std::count(values.begin(), values.end(), value) == 0) values.push_back(value);
  }
  return values.empty() ? options_json({})[option] : values.size() == 1 ? values[0] : values;
}

Json settings_json(const Grid& grid) {
  const Study& study = grid.study();
  Json settings{{"invocations", study.has_stopping_rule() ? 1 : study.invocations},
                {"precision", or_null(study.precision)},
                {"budget", or_null(study.budget)},
                {"baseline", study.baseline ? Json(study.baseline->text) : Json()},
                {"shuffle_seed", study.shuffle_seed},
                {"warmup", study.warmup},
                {"window", study.window},
                {"latency", study.latency},
                {"dump", study.dump.value_or(1)},
                {"unreachable", or_null(study.unreachable)},
                {"timeout", study.timeout},
                {"dialect", name_of(study.dialect)},
                {"reference", study.reference.text},
                {"default_threads", !study.has_worker_counts()},
                {"flags", texts_of(study.flags)},
                {"vary", Json::object()}};
  for (const char* option : kWorkloadOptions) settings[option] = values_of(option, grid);
  for (const auto& [name, values] : study.vary) settings["vary"][name.text] = texts_of(values);
  return settings;
}

Json side_json(const Side& side, const Grid& grid, const Json& build, FileHashes& hashes) {
  const Words given = side.known_among(grid.flags());
  Words dropped = texts_of(grid.study().flags);
  std::erase_if(dropped, [&](const std::string& flag) { return std::ranges::count(given, flag) > 0; });
  Json json{{"name", side.name},
            {"collector", side.collector},
            {"flags", side.own_flags},
            {"dropped_flags", dropped},
            {"build", build}};
  json.update(side.engine->identity(hashes));
  return json;
}

Json cell_json(const Cell& cell, const Grid& grid) {
  const std::optional<Bytes> heap = cell.heap.size_for(grid.inputs()[cell.input]);
  Json varied = Json::object();
  for (const auto& [name, value] : cell.varied) varied[name] = value;
  return {{"workload", grid.inputs()[cell.input].name},
          {"input", cell.input},
          {"collector", grid.sides()[cell.side].name},
          {"threads", or_null(cell.threads)},
          {"prediction", grid.is_prediction(cell)},
          {"has_workers", grid.sides()[cell.side].has_workers},
          {"heap", cell.heap.label},
          {"heap_multiple", or_null(cell.heap.multiple)},
          {"heap_bytes", or_null(heap)},
          {"vary", varied},
          {"joined", 0}};
}

void add_survey(Json& entry, Json survey, const Input& input, const Study& study) {
  if (const Json& shape = survey["shape"]; shape.contains("notes")) {
    for (const Json& note : shape["notes"]) complain(note.get<std::string>());
  }
  if (survey.contains("warning")) {
    complain(fmt::format("warning: {} has no checksum to compare with, since under {}: {}", input.label,
                         study.reference.text, survey["warning"].get<std::string>()));
    survey.erase("warning");
  }
  entry.update(survey);
}

}  // namespace

Json outline_of(const Grid& grid, const Words& command_line) {
  const Study& study = grid.study();
  Json plan{
      {"schema", 1},
      {"name", study.name.value_or(study.file ? fs::path{*study.file}.stem().string() : "A quick look")},
      {"created", utc_now()},
      {"command", command_line},
      {"study_hash",
       study.file && fs::is_regular_file(*study.file) ? Json(hash_of_file(*study.file)) : Json()},
      {"settings", settings_json(grid)},
      {"stopped", nullptr},
      {"build", build_json()},
      {"earlier_builds", Json::array()},
      {"plugins", Json::array()}};
  const std::string build = hash_of_this_build();
  plan["build"]["hash"] = build;
  FileHashes hashes;
  for (const std::string& path : grid.plugins()) plan["plugins"].push_back(hashes.json_of(path));
  for (const Side& side : grid.sides()) plan["variants"].push_back(side_json(side, grid, build, hashes));
  for (const Input& input : grid.inputs()) plan["workloads"].push_back(input_json(input, hashes));
  for (const Cell& cell : grid.cells()) plan["cells"].push_back(cell_json(cell, grid));
  return plan;
}

std::vector<const Input*> unsurveyed_inputs(const Json& plan, const Grid& grid) {
  std::vector<const Input*> inputs;
  for (std::size_t index = 0; index < grid.inputs().size(); ++index) {
    const Json& entry = plan["workloads"][index];
    if (!entry.contains("minimum_heap") || (entry["minimum_heap"].is_null() && grid.needs_minimum_heaps()))
      inputs.push_back(&grid.inputs()[index]);
  }
  return inputs;
}

void complete(Json& plan, const Grid& grid, std::vector<Json> surveys) {
  auto survey = surveys.begin();
  for (const Input* input : unsurveyed_inputs(plan, grid))
    add_survey(plan["workloads"][input - grid.inputs().data()], std::move(*survey++), *input, grid.study());
  for (std::size_t index = 0; index < grid.cells().size(); ++index) {
    const Cell& cell = grid.cells()[index];
    Json& entry = plan["cells"][index];
    if (cell.heap.multiple) {
      const Bytes minimum{plan["workloads"][cell.input]["minimum_heap"].at("bytes")};
      entry["heap_bytes"] = multiple_of(minimum, *cell.heap.multiple).count;
    }
    entry["arguments"] = grid.arguments_of(cell, Bytes{entry["heap_bytes"]});
  }
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace gclab::bench::study
