#include <fstream>
#include <limits>

#include <fmt/format.h>

#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/study/inputs.hpp>

namespace gclab::bench::study {
namespace {

Input input_named(const Item& item, const Registry& registry) {
  if (!names_a_file(item.text)) {
    const auto workload = checked_at(item, [&] { return registry.find<Workload>(item.text); });
    return {.name = workload.name, .label = workload.name, .traits = workload.traits};
  }
  if (!std::filesystem::is_regular_file(item.as_path()) || !std::ifstream{item.as_path()})
    item.refuse(fmt::format("cannot read the heap dump {}", item.as_path()));
  return {item.text, item.text, item.as_path()};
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
  multiply(inputs, meanings_of(items, parse), [&](Input& input, Number value) {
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
  if (input.dump) return {input};
  for (const Input& each : inputs) {
    if (each.settings.work != 1 && !each.traits.heeds_work)
      options.at("work").front().refuse(fmt::format(R"(the workload "{}" does not heed work)", each.name));
  }
  return inputs;
}

}  // namespace

Words Input::data_options(const Study& study) const {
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
  std::map<std::string, WorkloadOptions> own_options;
  for (const auto& entry : study.own_options) {
    const Item& item = entry.first;
    const std::string name = checked_at(item, [&] { return registry.find<Workload>(item.text).name; });
    if (!own_options.emplace(name, entry.second).second)
      item.refuse(fmt::format("[workload.{}] is there twice", name));
  }
  std::vector<Input> inputs;
  const auto named = [&](const Item& item) { return input_named(item, registry); };
  for (const Input& input : meanings_of(study.workloads, named, &Input::word)) {
    WorkloadOptions& options = own_options[input.name];
    options.insert(study.options.begin(), study.options.end());
    std::ranges::move(with_options(input, options), std::back_inserter(inputs));
  }
  return inputs;
}

}  // namespace gclab::bench::study
