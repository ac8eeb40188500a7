#include <fmt/format.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/study/grid.hpp>
#include <gclab/bench/study/pasted_flags.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/workers/detail/worker_plan.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench::study {
namespace {

/// Or a collector might derive its young generation from the number of workers.
constexpr const char* kFixedRatio = "-XX:NewRatio=2";
constexpr std::string_view kExecutorFlag = "-XX:GCExecutor=";
constexpr const char* kSimulated = "-XX:GCExecutor=simulated";

/// The flag that prevails, or an empty one.
std::string executor_among(std::initializer_list<Words> lists) {
  std::string last;
  for (const Words& flags : lists) {
    for (const std::string& flag : flags) {
      if (flag.starts_with(kExecutorFlag)) last = flag;
    }
  }
  return last;
}

std::vector<unsigned> counts_of(const std::vector<Item>& items, std::string_view key) {
  return meanings_of(
      items, [&](const Item& item) { return static_cast<unsigned>(item.integer(key, 1, kMaxWorkers)); });
}

}  // namespace

Grid::Grid(Study study, Registry registry, const Words& loaded)
    : study_{std::move(study)}, registry_{std::move(registry)} {
  for (const std::string& path : loaded) plugins_.push_back(Item{path}.as_path());
  load_plugins(study_.plugins, registry_, plugins_);
  own_ = this_build(registry_, plugins_, study_.dialect);
  check_flags();
  settle_heap_and_log(study_, registry_, notes_);
  if (study_.heaps.empty()) study_.heaps = {{"3x"}};
  inputs_ = inputs_of(study_, registry_);
  checked_at(study_.reference, [&] {
    study_.reference.text = own_->size({"-XX:GCCollector=" + study_.reference.text}).collector;
    reference_setup(inputs_[0]).check(std::nullopt);
  });
  check_size();
  sides_ = sides_of(study_, registry_, plugins_);
  check_sides();
  span_cells();
  check_cells();
}

/// ParallelGCThreads becomes the study's `threads`, unless it has those too.
void Grid::check_flags() {
  FlagSet flags = registry_.flags(study_.dialect);
  for (const Item& flag : study_.flags) {
    if (takes_over_the_log(flag.text)) continue;
    checked_at(flag, [&] {
      flags.parse(std::span{&flag.text, 1});
      const detail::WorkerPlan names_exist{flags, registry_, /*pin_by_default=*/false};
    });
    if (flags.find("GCCollector")->given()) flag.refuse(R"(name collectors under "collectors")");
    flags_.push_back(flag.text);
  }
  const FlagBase& threads = *flags.find("ParallelGCThreads");
  if (!threads.given()) return;
  if (!study_.threads.empty())
    study_.threads[0].refuse(R"(both "threads" and a flag set ParallelGCThreads; drop one)");
  study_.threads = {{threads.value_text(), study_.flags[0].place}};
}

void Grid::check_size() const {
  if (study_.vary.size() > kMaxVariedFlags) {
    study_.vary.back().name.refuse(
        fmt::format(R"(a study varies at most {} flags; one that has a single value can go in "flags")",
                    kMaxVariedFlags));
  }
  auto cells = static_cast<double>(inputs_.size());
  for (const std::size_t size :
       {study_.collectors.size(), study_.threads.size() + study_.predict.size(), study_.heaps.size()})
    cells *= static_cast<double>(std::max<std::size_t>(1, size));
  for (const VariedFlag& flag : study_.vary) cells *= static_cast<double>(flag.values.size());
  if (cells * study_.invocations > kMaxInvocations || cells > kMaxCells) {
    throw ConfigError{fmt::format("{} has {:.0f} invocations in {:.0f} cells; the limit is {}, in {} cells",
                                  study_.file.value_or("the study"), cells * study_.invocations, cells,
                                  kMaxInvocations, kMaxCells)};
  }
}

void Grid::check_sides() {
  Words names;
  for (const Side& side : sides_) {
    names.push_back(side.name);
    for (const Input& input : inputs_)
      checked_at(side.place, [&] { side.engine->check(input, input.options(study_)); });
    for (const std::string& flag : side.known_among(flags_, /*known=*/false))
      notes_.insert(fmt::format("{} runs without {}, which its JVM lacks", side.name, flag));
  }
  if (study_.baseline) study_.baseline->text = study_.baseline->choice("baseline", names);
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
  if (name.text == "GCExecutor" && !study_.predict.empty())
    name.refuse(R"(GCExecutor is varied, and "predict" sets it too; drop one)");
  for (const Side& side : sides_) {
    const auto is_namesake = [&](const std::string& own) {
      return own.starts_with(flag.starts_with("-Xmn") ? "-Xmn" : "-XX:" + name.text + '=') ||
             own == "-XX:+" + name.text || own == "-XX:-" + name.text;
    };
    if (std::ranges::any_of(side.own_flags, is_namesake))
      name.refuse(
          fmt::format(R"({} is varied, and the variant "{}" sets it too; drop one)", name.text, side.name));
  }
  if (std::ranges::none_of(sides_, [&](const Side& side) { return side.engine->knows(flag); })) {
    checked_at(known != nullptr ? value : name, [&] {
      flags.parse(std::vector{flag});
      const detail::WorkerPlan names_exist{flags, registry_, /*pin_by_default=*/false};
    });
  }
  return flag;
}

/// Refuses a side that would be left without a cell.
bool Grid::can_predict(const Side& side) {
  if (side.has_workers && checked_at(side.place, [&] { return side.engine->can_predict(); })) {
    const std::string executor = executor_among({flags_, side.flags});
    if (!executor.empty() && !detail::equal_ignoring_case(executor, kSimulated))
      notes_.insert(fmt::format("{} is predicted without {}", side.name, executor));
    return true;
  }
  const std::string cause = fmt::format("{} is not predicted, since it has no {}", side.name,
                                        side.has_workers ? "simulated executor" : "workers");
  if (study_.threads.empty()) side.place.refuse(cause + R"(; drop it, or give "threads" to measure it with)");
  if (side.has_workers) notes_.insert(cause);
  return false;
}

void Grid::span_worker_counts() {
  const std::vector<unsigned> measured = counts_of(study_.threads, "threads");
  const std::vector<unsigned> predicted = counts_of(study_.predict, "predict");
  std::vector<Cell> of_one_input;
  std::set<unsigned> counts{measured.begin(), measured.end()};
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (!study_.has_worker_counts()) of_one_input.push_back({0, side, sides_[side].threads});
    for (const unsigned count : measured) of_one_input.push_back({0, side, count});
    if (predicted.empty() || !can_predict(sides_[side])) continue;
    for (const unsigned count : predicted) {
      const bool is_there = std::ranges::count(measured, count) > 0 && is_prediction({0, side, count});
      if (!is_there) of_one_input.push_back({0, side, count, /*predicted=*/true});
      counts.insert(count);
    }
  }
  has_several_counts_ = counts.size() > 1;
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    for (const Cell& cell : of_one_input) cells_.emplace_back(cell).input = input;
  }
}

void Grid::span_cells() {
  span_worker_counts();
  const auto heap_named = [&](const Item& item) {
    HeapChoice heap = HeapChoice::named(item);
    if (heap.is_recommended() &&
        std::ranges::any_of(inputs_, [](const Input& input) { return input.dump.has_value(); }))
      item.refuse("only a workload or a recording has a recommended heap, and the study has a dump");
    return heap;
  };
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
    if (cell.input > 0) break;  // The others differ at most in their heaps, which arguments_of() checks.
    const Side& side = sides_[cell.side];
    const Sizing sizing =
        checked_at(place_of(cell), [&] { return setup_of(cell).check(cell.heap.size_for(inputs_[0])); });
    for (std::size_t index = 0; index < heeded.size(); ++index) {
      const std::string& flag = cell.varied_flags[index];
      if (!side.engine->knows(flag)) {
        notes_.insert(fmt::format("{} runs without {}, which it does not know", side.name, flag));
      } else if (std::ranges::count(sizing.unheeded, flag) == 0) {
        heeded[index] = true;
      }
    }
    for (const std::string& warning : sizing.warnings) {
      const auto is_about = [&](const std::string& flag) { return warning.starts_with(flag); };
      if (std::ranges::any_of(flags_, is_about) || std::ranges::any_of(side.own_flags, is_about))
        notes_.insert(warning);
    }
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

Setup Grid::reference_setup(const Input& input) const {
  const std::string collector = "-XX:GCCollector=" + study_.reference.text;
  Setup setup{own_, input.word(), input.data_options(study_)};
  if (own_->size({collector}).has_fixed_generations) setup.flags = {kFixedRatio};
  std::ranges::remove_copy_if(flags_, std::back_inserter(setup.flags), jvm::switches_collector);
  setup.flags.push_back(collector);
  return setup;
}

Setup Grid::setup_of(const Cell& cell) const {
  const Input& input = inputs_[cell.input];
  const Side& side = sides_[cell.side];
  Setup setup{side.engine,
              input.word(),
              input.options(study_),
              {"-XX:+AlwaysPreTouch"},
              side.engine->ending_for(input)};
  // The flags that make cells comparable come first, so that the user's override them.
  if (has_several_counts_ && side.has_workers) append(setup.flags, side.flags_for_scaling);
  if (cell.heap.is_recommended()) {
    append(setup.flags, side.heeded_among(cell.heap.flags_for(input)));
  } else if (side.has_fixed_generations) {
    setup.flags.emplace_back(kFixedRatio);
  }
  for (const Words& flags : {side.known_among(flags_), side.flags, side.known_among(cell.varied_flags)})
    append(setup.flags, flags);
  if (cell.predicted) setup.flags.emplace_back(kSimulated);
  if (cell.threads && side.has_workers)
    setup.flags.push_back(fmt::format("-XX:ParallelGCThreads={}", *cell.threads));
  return setup;
}

Item Grid::place_of(const Cell& cell) const {
  return {"", fmt::format("{}: {}", sides_[cell.side].place.place, describe(cell))};
}

Words Grid::arguments_of(const Cell& cell, Bytes heap) const {
  const Setup setup = setup_of(cell);
  checked_at(place_of(cell), [&] { setup.check(heap); });
  return setup.arguments("run", heap);
}

bool Grid::is_prediction(const Cell& cell) const {
  const Side& side = sides_[cell.side];
  const std::string executor = executor_among({flags_, side.flags, cell.varied_flags});
  return cell.predicted || (detail::equal_ignoring_case(executor, kSimulated) && side.has_workers &&
                            side.engine->knows(executor));
}

std::string Grid::describe(const Cell& cell) const {
  std::string text =
      fmt::format("{}, {}, {}, heap {}", inputs_[cell.input].label, sides_[cell.side].name,
                  cell.threads ? counted(*cell.threads, "thread") : "default threads", cell.heap.label);
  for (const std::string& flag : cell.varied_flags) text += ", " + flag;
  return is_prediction(cell) ? text + ", predicted" : text;
}

std::string Grid::describe_size() const {
  return fmt::format("{} x {}{} = {}", counted(cells_.size(), "cell"),
                     study_.has_stopping_rule() ? "at most " : "", counted(study_.invocations, "round"),
                     counted(cells_.size() * study_.invocations, "invocation"));
}

}  // namespace gclab::bench::study
