#include <fstream>
#include <limits>

#include <fmt/format.h>

#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/recording/file/summary.hpp>
#include <gclab/bench/study/inputs.hpp>

namespace gclab::bench::study {
namespace {

/// Of one copy. Its young generation is as large as its live data, and spans several snapshots.
Input recording_at(const Item& item) {
  const recording::Summary summary =
      checked_at(item, [&] { return recording::read_summary(item.as_path()); });
  return {.name = item.text,
          .label = item.text,
          .recording = item.as_path(),
          .live_data = summary.peak_live,
          .traits = {.young_size = std::max(summary.peak_live, summary.resolution * 4), .heeds_work = true}};
}

Input input_named(const Item& item, const Registry& registry) {
  if (!names_a_file(item.text)) {
    const auto workload = checked_at(item, [&] { return registry.find<Workload>(item.text); });
    return {.name = workload.name, .label = workload.name, .traits = workload.traits};
  }
  if (names_a_recording(item.as_path())) return recording_at(item);
  if (!std::filesystem::is_regular_file(item.as_path()) || !std::ifstream{item.as_path()})
    item.refuse(fmt::format("cannot read the heap dump {}", item.as_path()));
  return {item.text, item.text, item.as_path()};
}

void size_for_copies(Input& input) {
  const auto copies = static_cast<std::size_t>(input.settings.mutators);
  input.live_data = input.live_data * copies;
  input.traits.young_size = align_up(std::max(input.traits.young_size * copies, 8_MiB), 2_MiB);
  input.traits.heap_size = input.traits.young_size * 4;
}

template <class Number>
void span_option(std::vector<Input>& inputs, const WorkloadOptions& options, const std::string& key,
                 Number WorkloadSettings::*setting, Number low, Number high) {
  if (!options.contains(key)) return;
  const std::vector<Item>& items = options.at(key);
  if (inputs.size() * items.size() > kMaxCells)
    items.back().refuse(fmt::format("these values take the study past its limit of {} cells", kMaxCells));
  const auto parse = [&](const Item& item) {
    return checked_at(item, [&] { return parse_number(key, item.text, low, high); });
  };
  const std::vector<Number> values = meanings_of(items, parse);
  if (!inputs.front().takes(key)) return;
  multiply(inputs, values, [&](Input& input, Number value) {
    input.settings.*setting = value;
    if (items.size() > 1) input.label += fmt::format(", {} {}", key, value);
  });
}

std::vector<Input> with_options(const Input& input, const WorkloadOptions& options) {
  using Seed = std::numeric_limits<std::int64_t>;
  std::vector<Input> inputs{input};
  span_option(inputs, options, "scale", &WorkloadSettings::scale, kMinScale, kMaxScale);
  span_option(inputs, options, "mutators", &WorkloadSettings::mutators, 1, kMaxMutators);
  span_option(inputs, options, "seed", &WorkloadSettings::seed, Seed::min(), Seed::max());
  span_option(inputs, options, "work", &WorkloadSettings::work, kMinWork, kMaxWork);
  for (Input& each : inputs) {
    if (each.recording) size_for_copies(each);
    if (each.settings.work != 1 && !each.traits.heeds_work)
      options.at("work").front().refuse(fmt::format(R"(the workload "{}" does not heed work)", each.name));
  }
  return inputs;
}

/// As Input::word() gives it.
std::string word_of(const WorkloadTable& table, const Study& study, const Registry& registry) {
  const Item& name = table.name;
  if (!names_a_file(name.text)) {
    if (table.program)
      name.refuse(R"(only a recording has a "command"; name it by its path, as in [workload."app.gcr"])");
    return checked_at(name, [&] { return registry.find<Workload>(name.text).name; });
  }
  // --workloads may well leave out what has not been recorded yet.
  const bool may_be_absent = study.workloads.front().place.starts_with("--");
  if (!names_a_recording(name.as_path()) || !(may_be_absent || std::filesystem::exists(name.as_path())))
    name.refuse(fmt::format("there is no recording {}", name.as_path()));
  for (const auto& [key, values] : table.options) {
    if (!Input{.recording = name.text}.takes(key))
      values.front().refuse(fmt::format(R"("{}" does not apply to a recording)", key));
  }
  return name.as_path();
}

}  // namespace

bool Input::takes(std::string_view option) const {
  return !dump && (!recording || option == "mutators" || option == "work");
}

Words Input::data_options(const Study& study) const {
  if (recording) return {"--mutators", fmt::to_string(settings.mutators)};
  if (!dump) {
    return {"--scale", fmt::to_string(settings.scale), "--mutators", fmt::to_string(settings.mutators),
            "--seed",  fmt::to_string(settings.seed)};
  }
  Words words;
  if (study.dump) append(words, {"--dump", fmt::to_string(*study.dump)});
  if (study.unreachable) append(words, {"--unreachable", *study.unreachable});
  return words;
}

Words Input::options(const Study& study) const {
  Words words = data_options(study);
  if (dump) return words;
  if (settings.work != 1) append(words, {"--work", fmt::to_string(settings.work)});
  append(words, {"--warmup", fmt::to_string(study.warmup), "--window", study.window});
  if (!study.latency) words.emplace_back("--no-latency");
  return words;
}

std::vector<Input> inputs_of(const Study& study, const Registry& registry) {
  const auto named = [&](const Item& item) { return input_named(item, registry); };
  std::vector<Input> listed = meanings_of(study.workloads, named, &Input::word);
  std::map<std::string, WorkloadTable> tables;
  for (const WorkloadTable& table : study.workload_tables) {
    const std::string word = word_of(table, study, registry);
    if (!tables.emplace(word, table).second)
      table.name.refuse(fmt::format("[workload.{}] is there twice", word));
  }
  std::vector<Input> inputs;
  for (Input& input : listed) {
    WorkloadTable& table = tables[input.word()];
    input.program = table.program;
    WorkloadOptions& options = table.options;
    options.insert(study.options.begin(), study.options.end());
    std::ranges::move(with_options(input, options), std::back_inserter(inputs));
  }
  return inputs;
}

}  // namespace gclab::bench::study
