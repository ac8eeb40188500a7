#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/run/size_text.hpp>
#include <gclab/bench/run/wording.hpp>
#include <gclab/bench/study/grid.hpp>
#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/core/plugin/plugin_library.hpp>
#include <gclab/core/runtime/workload.hpp>
#include <gclab/workers/detail/worker_plan.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench::study {
namespace {

HeapChoice heap_named(const Item& item) {
  const std::string& text = item.text;
  if (text.ends_with('x') || text.ends_with('X'))
    return {text, Item{text.substr(0, text.size() - 1), item.place}.real("a heap's multiple", 0.01, 1000)};
  const std::optional<std::uint64_t> size = parse_size(text);
  if (!size || *size < kHeapGrain.count || *size > (4096_GiB).count) {
    item.refuse(fmt::format(
        R"(a heap is a multiple of the minimum, such as "2x", or a size from "2m" to "4t"; not "{}")", text));
  }
  return {text, std::nullopt, align_up(Bytes{*size}, kHeapGrain)};
}

/// Each cell so far, once with each of the values.
template <class Values, class Apply>
void multiply(std::vector<Cell>& cells, const Values& values, Apply apply) {
  std::vector<Cell> product;
  for (const Cell& cell : cells) {
    for (const auto& value : values) apply(product.emplace_back(cell), value);
  }
  cells = std::move(product);
}

/// Each item's `meaning`, of which no two may have the same `identity`.
template <class Meaning, class Identity = std::identity>
auto meanings_of(const std::vector<Item>& items, Meaning meaning, Identity identity = {}) {
  std::vector<decltype(meaning(items[0]))> all;
  for (const Item& item : items) {
    const auto value = meaning(item);
    if (const auto twin = std::ranges::find(all, identity(value), identity); twin != all.end())
      item.refuse(fmt::format(R"("{}" is the same as "{}")", item.text, items[twin - all.begin()].text));
    all.push_back(value);
  }
  return all;
}

}  // namespace

Grid::Grid(Study study, Registry registry, const std::vector<std::string>& loaded)
    : study_{std::move(study)}, registry_{std::move(registry)} {
  load_plugins(loaded);
  check_flags();
  if (study_.heaps.empty()) study_.heaps = {{"3x"}};
  inputs_ = meanings_of(
      study_.workloads, [&](const Item& item) { return input_named(item); },
      [](const Input& input) { return input.dump.value_or(input.name); });
  study_.reference.text = collector_named(study_.reference);
  checked_at(study_.reference, [&] { reference_setup(inputs_[0]).check(std::nullopt); });
  span_cells();
  check_cells();
}

void Grid::load_plugins(const std::vector<std::string>& loaded) {
  for (const std::string& path : loaded) plugins_.push_back(Item{path}.as_path());
  for (const Item& plugin : study_.plugins) {
    if (std::ranges::count(plugins_, plugin.as_path()) > 0) continue;
    checked_at(plugin, [&] { load_plugin(registry_, plugins_.emplace_back(plugin.as_path())); });
  }
}

/// A flag that sets a dimension becomes that dimension, unless the study has it too.
void Grid::check_flags() {
  FlagSet flags = registry_.flags(study_.dialect);
  for (const Item& flag : study_.flags) {
    checked_at(flag, [&] {
      flags.parse(std::span{&flag.text, 1});
      const detail::WorkerPlan names_exist{flags, registry_, /*pin_by_default=*/false};
    });
    if (flags.find("GCCollector")->given()) flag.refuse(R"(name collectors under "collectors")");
    if (!flags.get<LogFlags>().file.empty()) flag.refuse("a study gives each invocation a log of its own");
    flags_.push_back(flag.text);
  }
  const auto adopt = [&](std::string_view flag, std::vector<Item>& dimension, std::string_view key) {
    if (!flags.find(flag)->given()) return;
    if (!dimension.empty())
      dimension[0].refuse(fmt::format(R"(both "{}" and a flag set {}; drop one)", key, flag));
    dimension = {{flags.find(flag)->value_text(), study_.flags[0].place}};
  };
  adopt("MaxHeapSize", study_.heaps, "heaps");
  if (flags.find("MaxHeapSize")->given())
    study_.heaps[0].text = fmt::format("{}m", heap_named(study_.heaps[0]).size / 1_MiB);
  adopt("ParallelGCThreads", study_.threads, "threads");
  if (flags.find("InitialHeapSize")->given() &&
      flags.find("InitialHeapSize")->value_text() != flags.find("MaxHeapSize")->value_text()) {
    study_.flags[0].refuse(R"(a study's heaps have a fixed size: drop -Xms, and use "heaps")");
  }
}

Input Grid::input_named(const Item& item) const {
  if (!names_a_file(item.text))
    return {checked_at(item, [&] { return registry_.find<Workload>(item.text).name; })};
  if (!std::filesystem::is_regular_file(item.as_path()) || !std::ifstream{item.as_path()})
    item.refuse(fmt::format("cannot read the heap dump {}", item.as_path()));
  return {item.text, item.as_path()};
}

HeapSizes Grid::default_sizes_of(const std::string& collector, std::vector<std::string> more) const {
  more.push_back("-XX:GCCollector=" + collector);
  return registry_.size(registry_.flags(study_.dialect, more));
}

std::string Grid::collector_named(const Item& item) const {
  return checked_at(item, [&] { return default_sizes_of(item.text).collector; });
}

std::string Grid::flag_for(const Item& name, const Item& value) const {
  FlagSet flags = registry_.flags(study_.dialect, flags_);
  const FlagBase* const known = flags.find(name.text);
  const bool is_truth = value.text == "true" || value.text == "false";
  std::string flag = fmt::format("-XX:{}={}", name.text, value.text);
  if (name.text == "Xmn" || name.text == "-Xmn") flag = "-Xmn" + value.text;
  if (is_truth) flag = fmt::format("-XX:{}{}", value.text == "true" ? '+' : '-', name.text);
  if (known != nullptr && known->is_boolean() && !is_truth) value.refuse(name.text + " is true or false");
  for (const char* dimension : {"MaxHeapSize", "InitialHeapSize", "ParallelGCThreads", "GCCollector"}) {
    if (name.text == dimension) name.refuse(R"(vary that with "heaps", "threads" or "collectors")");
  }
  checked_at(known != nullptr ? value : name, [&] {
    flags.parse(std::vector{flag});
    const detail::WorkerPlan names_exist{flags, registry_, /*pin_by_default=*/false};
  });
  return flag;
}

void Grid::span_cells() {
  if (study_.vary.size() > kMaxVariedFlags) {
    study_.vary.back().name.refuse(
        fmt::format(R"(a study varies at most {} flags; one that has a single value can go in "flags")",
                    kMaxVariedFlags));
  }
  double invocations = study_.invocations;
  for (const auto* dimension : {&study_.workloads, &study_.collectors, &study_.threads, &study_.heaps})
    invocations *= static_cast<double>(std::max<std::size_t>(1, dimension->size()));
  for (const VariedFlag& flag : study_.vary) invocations *= static_cast<double>(flag.values.size());
  if (invocations > kMaxInvocations || invocations / study_.invocations > kMaxCells) {
    throw ConfigError{fmt::format("{} has {:.0f} invocations in {:.0f} cells; the limit is {}, in {} cells",
                                  study_.file.value_or("the study"), invocations,
                                  invocations / study_.invocations, kMaxInvocations, kMaxCells)};
  }

  for (std::size_t input = 0; input < inputs_.size(); ++input) cells_.push_back({input});
  multiply(cells_, meanings_of(study_.collectors, [&](const Item& item) { return collector_named(item); }),
           [&](Cell& cell, const std::string& name) {
             cell.collector = name;
             cell.has_workers = default_sizes_of(name, {"-XX:ParallelGCThreads=1"}).unheeded.empty();
           });
  if (!study_.threads.empty()) {
    multiply(
        cells_,
        meanings_of(study_.threads, [](const Item& item) { return item.integer("threads", 1, kMaxWorkers); }),
        [](Cell& cell, std::int64_t count) { cell.threads = static_cast<unsigned>(count); });
  }
  multiply(cells_,
           meanings_of(study_.heaps, heap_named,
                       [](const HeapChoice& heap) {
                         return std::pair{heap.multiple, heap.size};
                       }),
           [](Cell& cell, const HeapChoice& heap) { cell.heap = heap; });
  for (const VariedFlag& flag : study_.vary) {
    const auto spell = [&](const Item& value) { return std::pair{value.text, flag_for(flag.name, value)}; };
    multiply(cells_, meanings_of(flag.values, spell), [&](Cell& cell, const auto& value) {
      cell.varied.emplace_back(flag.name.text, value.first);
      cell.varied_flags.push_back(value.second);
    });
  }
}

void Grid::check_cells() {
  std::vector<bool> heeded(study_.vary.size());
  for (const Cell& cell : cells_) {
    if (cell.input > 0) break;  // Flags do not depend on the input.
    const HeapSizes sizes = checked_at({"", study_.file.value_or("the study") + ": " + describe(cell)}, [&] {
      return setup_of(cell).check(cell.heap.multiple ? std::nullopt : std::optional{cell.heap.size});
    });
    for (std::size_t index = 0; index < heeded.size(); ++index) {
      if (std::ranges::count(sizes.unheeded, cell.varied_flags[index]) == 0) heeded[index] = true;
    }
    std::ranges::copy_if(sizes.warnings, std::inserter(notes_, notes_.end()),
                         [&](const std::string& warning) {
                           return std::ranges::any_of(
                               flags_, [&](const std::string& flag) { return warning.starts_with(flag); });
                         });
  }
  for (std::size_t index = 0; index < heeded.size(); ++index) {
    const Item& name = study_.vary[index].name;
    if (heeded[index]) continue;
    name.refuse(
        fmt::format("none of the study's collectors heeds {}, so varying it would change nothing; "
                    R"("gclab sizes" with that flag and a collector says why)",
                    name.text));
  }
}

bool Grid::needs_minimum_heaps() const {
  return std::ranges::any_of(cells_, [](const Cell& cell) { return cell.heap.multiple.has_value(); });
}

Setup Grid::setup_of(const Input& input, const std::string& collector) const {
  Setup setup{registry_, input.dump.value_or(input.name), plugins_, study_.dialect, {}};
  // Or a collector might derive its young generation from the number of workers. One that has no fixed
  // generations is left to itself.
  if (default_sizes_of(collector).young.maximum != 0_B) setup.flags.emplace_back("-XX:NewRatio=2");
  setup.flags.insert(setup.flags.end(), flags_.begin(), flags_.end());
  setup.flags.push_back("-XX:GCCollector=" + collector);
  if (!input.dump) {
    setup.options = {"--scale", fmt::to_string(study_.scale), "--mutators", fmt::to_string(study_.mutators),
                     "--seed",  fmt::to_string(study_.seed)};
    return setup;
  }
  if (study_.dump) setup.options = {"--dump", fmt::to_string(*study_.dump)};
  if (study_.unreachable) setup.options.insert(setup.options.end(), {"--unreachable", *study_.unreachable});
  return setup;
}

Setup Grid::reference_setup(const Input& input) const { return setup_of(input, study_.reference.text); }

Setup Grid::setup_of(const Cell& cell) const {
  Setup setup = setup_of(inputs_[cell.input], cell.collector);
  std::vector<std::string>& flags = setup.flags;
  // Before the study's own, which so override them.
  flags.insert(flags.begin(), "-XX:+AlwaysPreTouch");
  if (study_.threads.size() > 1 && cell.has_workers) {
    flags.insert(flags.begin(), "-XX:-UseDynamicNumberOfGCThreads");
    if (default_sizes_of(cell.collector).adaptive) flags.insert(flags.begin(), "-XX:-UseAdaptiveSizePolicy");
  }
  flags.insert(flags.end(), cell.varied_flags.begin(), cell.varied_flags.end());
  if (cell.threads && cell.has_workers)
    flags.push_back(fmt::format("-XX:ParallelGCThreads={}", *cell.threads));
  if (!inputs_[cell.input].dump)
    setup.options.insert(setup.options.end(),
                         {"--warmup", fmt::to_string(study_.warmup), "--window", study_.window});
  return setup;
}

std::vector<std::string> Grid::arguments_of(const Cell& cell, Bytes heap) const {
  const Setup setup = setup_of(cell);
  checked_at({"", describe(cell)}, [&] { setup.check(heap); });
  return setup.arguments("run", heap);
}

std::string Grid::describe(const Cell& cell) const {
  std::string text =
      fmt::format("{}, {}, {}, heap {}", inputs_[cell.input].name, cell.collector,
                  cell.threads ? counted(*cell.threads, "thread") : "default threads", cell.heap.label);
  for (const std::string& flag : cell.varied_flags) text += ", " + flag;
  return text;
}

}  // namespace gclab::bench::study
