// `gclab shape`: predicts how many workers an object graph can keep busy.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/recording/playback/replay_job.hpp>
#include <gclab/bench/shape/dump_shape.hpp>
#include <gclab/bench/shape/live_shape.hpp>

namespace gclab::bench {
namespace {

/// A workload has no index, and one that ran out of memory no levels either.
struct ShapeFacts {
  const hprof::ObjectIndex* index = nullptr;
  std::optional<shape::Levels> levels;
  std::uint64_t inferred_roots = 0;
  std::uint64_t dangling_references = 0;

  Outcome outcome() const { return levels ? Outcome{} : Shortage::kHeap; }
};

/// The facts that are whole numbers, by their keys. Those that are not known are null.
Json shape_counts(const ShapeFacts& facts) {
  using hprof::ObjectKind;
  const shape::Levels levels = facts.levels.value_or(shape::Levels{});
  const auto of_dump = [&](std::uint64_t count) { return facts.index != nullptr ? Json(count) : Json(); };
  const auto of_levels = [&](std::uint64_t count) { return facts.levels ? Json(count) : Json(); };
  std::map<ObjectKind, std::uint64_t> census;  // Reachable or not.
  if (facts.index != nullptr) {
    for (const hprof::Shape& alike : facts.index->shapes()) census[alike.form.kind] += alike.objects;
  }
  return {{"objects", facts.index != nullptr ? Json(facts.index->size()) : Json()},
          {"instances", of_dump(census[ObjectKind::kInstance])},
          {"object_arrays", of_dump(census[ObjectKind::kObjectArray])},
          {"primitive_arrays", of_dump(census[ObjectKind::kPrimitiveArray])},
          {"classes", of_dump(census[ObjectKind::kClass])},
          {"roots", of_levels(levels.roots() - facts.inferred_roots)},
          {"inferred_roots", of_dump(facts.inferred_roots)},
          {"reachable_objects", of_levels(levels.objects())},
          {"reachable_references", of_levels(levels.references())},
          {"dangling_references", of_dump(facts.dangling_references)},
          {"depth", of_levels(levels.depth())}};
}

Json shape_json(const ShapeFacts& facts) {
  Json utilization;
  Json speedup;
  if (facts.levels) {
    const auto six_decimals = [](double value) { return std::round(value * 1e6) / 1e6; };
    for (const shape::Ceiling& ceiling : facts.levels->ceilings()) {
      utilization[std::to_string(ceiling.workers)] = six_decimals(ceiling.utilization());
      speedup[std::to_string(ceiling.workers)] = six_decimals(ceiling.speedup);
    }
  }
  Json document = shape_counts(facts);
  document["utilization"] = std::move(utilization);
  document["speedup_ceiling"] = std::move(speedup);
  document["prediction"] = true;
  document["outcome"] = name_of(facts.outcome());
  return document;
}

std::string shape_text(const TableLine& input, const ShapeFacts& facts) {
  constexpr std::string_view kFact = "{:<21} {}\n";
  std::string text = fmt::format(kFact, input.label, input.text);
  if (!facts.levels) return text + fmt::format(kFact, "result", "out of memory");

  const Json counts = shape_counts(facts);
  for (const auto& fact : counts.items()) {
    std::string label = fact.key();
    std::ranges::replace(label, '_', ' ');
    if (!fact.value().is_null()) text += fmt::format(kFact, label, fact.value().get<std::uint64_t>());
  }
  text +=
      "\nA prediction from the graph alone, not a measurement: each worker takes one object in a step,\n"
      "sharing out work is free, and a breadth-first level ends before the next starts.\n\n"
      "workers  utilization  speed-up ceiling\n";
  for (const shape::Ceiling& ceiling : facts.levels->ceilings())
    text +=
        fmt::format("{:>7} {:>12.3f} {:>17.2f}\n", ceiling.workers, ceiling.utilization(), ceiling.speedup);
  return text;
}

ExitStatus show_dump_shape(const std::string& path, const Invocation& invocation, Output& output) {
  const hprof::DumpChoices choices = dump_choices(invocation);
  keep_apart({{"the input", path}, {"the result", invocation.text("--json")}});
  if (!invocation.flags.empty()) complain("warning: heap flags have no effect: a dump's shape needs no heap");

  hprof::ByteInput input{path};
  input.announce("indexing");
  const hprof::ObjectIndex index{input, choices.dump.value_or(1)};
  input.announce("");
  std::vector<std::string> notes = warn_of_unread_parts(path, index, choices);
  input.announce("linking");
  const shape::DumpShape dump = shape::shape_of_dump(input, index, choices.fate);
  input.announce("");
  if (dump.liveness.is_guess) complain(notes.emplace_back(dump.liveness.note_on_guess(path)));

  const ShapeFacts facts{&index, dump.levels, dump.liveness.inferred_roots, dump.dangling_references};
  Json document = shape_json(facts);
  hprof::add_reading_keys(document, index.dump(), index.file().dumps, dump.liveness);
  document["notes"] = notes;
  document["file"] = path;
  output.deliver(std::move(document), shape_text({"dump", path}, facts));
  return ExitStatus::kSuccess;
}

/// `input` and `add_keys` say what it was.
ExitStatus show_live_shape(const Registered<Workload>& workload, const WorkloadSettings& settings,
                           const TableLine& input, FunctionRef<void(Json&)> add_keys,
                           const Invocation& invocation, Output& output) {
  ShapeFacts facts;
  const auto walk = [&](Heap& heap) {
    try {
      inspect_workload(heap, workload, settings,
                       [&](Mutator& main) { facts.levels = shape::live_shape(main); });
    } catch (const OutOfMemory& error) {
      return Outcome{error.shortage()};
    }
    return Outcome{};
  };
  return with_heap(invocation, output, walk, [&] {
    Json document = shape_json(facts);
    add_keys(document);
    output.deliver(std::move(document), shape_text(input, facts));
  });
}

ExitStatus show_recording_shape(const std::string& path, const Invocation& invocation, Output& output) {
  const WorkloadSettings settings = replay_settings(invocation);
  refuse_overwriting(invocation, path);
  const recording::Recording recording{path, temporary_folder()};
  TableLine input = recording_line(recording, settings);
  input.text += ", where the most is live";
  const auto add_keys = [&](Json& document) { add_recording_keys(document, recording, settings); };
  return show_live_shape(replay_until_peak(recording), settings, input, add_keys, invocation, output);
}

ExitStatus show_shape(const Invocation& invocation, Output& output) {
  const std::string& name = invocation.required("INPUT");
  if (names_a_recording(name)) return show_recording_shape(name, invocation, output);
  if (names_a_file(name)) return show_dump_shape(name, invocation, output);
  const auto& workload = invocation.registry.find<Workload>(name);
  const WorkloadSettings settings = workload_settings(invocation);
  refuse_overwriting(invocation);
  const auto add_keys = [&](Json& document) { add_workload_keys(document, workload.name, settings); };
  return show_live_shape(workload, settings, workload_line(workload.name, settings), add_keys, invocation,
                         output);
}

}  // namespace

Command shape_command() {
  return {
      .name = "shape",
      .summary = "Predict how many workers the graph of a workload, recording or dump can keep busy",
      .examples = {"gclab shape app.hprof", "gclab shape list --scale 0.1 --mutators 4 --json shape.json"},
      .parameters = input_parameters(),
      .takes_heap_flags = true,
      .run = show_shape};
}

}  // namespace gclab::bench
