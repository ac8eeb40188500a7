#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/output.hpp>
#include <gclab/bench/base/status_line.hpp>
#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/study/attempt.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/study/survey.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {
namespace {

/// A failure here is no error: the cells will show it too.
Json run_reference(Setup setup, const Words& more_options, const std::string& name, double timeout) {
  const bool is_dump = names_a_file(setup.input) && !names_a_recording(setup.input);
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "reference";
  StatusLine line;

  line.show(name + ": finding its shape");
  // A dump's shape takes no heap flags.
  std::vector<std::string> of_dump{"shape", setup.input};
  of_dump.insert(of_dump.end(), setup.options.begin(), setup.options.end());
  const Attempt shape = attempt(is_dump ? of_dump : setup.arguments("shape", {}), folder, timeout);
  if (is_dump && shape.ending == Ending::kCrash) throw ConfigError{name + ": " + shape.detail};
  Json found{{"shape", shape.ending == Ending::kOk ? read_json(folder / "result.json") : Json()}};

  line.show(name + ": running it once");
  append(setup.options, more_options);
  const Attempt run = attempt(setup.arguments("run", {}), folder, timeout);
  found["checksum"] = run.checksum && !is_dump ? Json(*run.checksum) : Json();
  found["seconds"] = run.seconds;
  if (run.ending != Ending::kOk) found["warning"] = run.detail;
  return found;
}

}  // namespace

std::vector<Json> survey_requests(const Grid& grid, const std::vector<const Input*>& inputs) {
  if (inputs.empty()) return {};
  std::string contents = hash_of_this_build();
  for (const std::string& plugin : grid.plugins()) contents += hash_of_file(plugin);
  FileHashes hashes;
  std::vector<Json> requests;
  for (const Input* input : inputs) {
    const Setup setup = grid.reference_setup(*input);
    Json request{
        {"name", input->label},
        {"input", setup.input},
        {"plugins", grid.plugins()},
        {"dialect", name_of(grid.study().dialect)},
        {"flags", setup.flags},
        {"options", setup.options},
        {"more_options",
         input->dump ? Words{} : Words{"--work", fmt::to_string(input->settings.work), "--no-latency"}},
        {"live_data", input->live_data.count},
        {"timeout", grid.study().timeout},
        {"needs_minimum_heap", grid.needs_minimum_heaps()}};
    const std::optional<std::string> file = input->file();
    request["key"] = hash_of_text(document_text(request) + contents + (file ? hashes.of(*file) : ""));
    requests.push_back(std::move(request));
  }
  return requests;
}

Json survey(const Json& request, const Registry& registry) {
  const Dialect dialect = request.at("dialect") == name_of(Dialect::kJdk7) ? Dialect::kJdk7 : Dialect::kJdk8;
  const Setup setup{this_build(registry, request.at("plugins").get<Words>(), dialect),
                    request.at("input").get<std::string>(), request.at("options").get<Words>(),
                    request.at("flags").get<Words>()};
  const double timeout = request.at("timeout");
  Json found = run_reference(setup, request.at("more_options").get<Words>(), request.at("name"), timeout);
  found["minimum_heap"] =
      request.at("needs_minimum_heap").get<bool>()
          ? find_minimum_heap(setup, Bytes{request.at("live_data")}, timeout, /*use_cache=*/true)
          : Json();
  return found;
}

std::vector<Json> survey_here(const Grid& grid, std::vector<Json> requests) {
  for (Json& entry : requests) entry = survey(entry, grid.registry());
  return requests;
}

bool survey_depends_on_machine(const Grid& grid) {
  const Bytes default_heap = this_machine().memory / 4;  // The reference run's.
  return std::ranges::any_of(grid.cells(), [&](const Cell& cell) {
    return cell.heap.multiple.has_value() || cell.heap.size > default_heap;
  });
}

}  // namespace gclab::bench::study
