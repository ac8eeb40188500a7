// Notes each argument that the chosen collector does not heed. It heeds a flag that it does not ignore, if:
//
//   1. the flag's group has owners, and it is one of them or has one as a generation;
//   2. its traits list the flag or the group; or
//   3. the flag concerns any heap: it has no owner, and is not among those below.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/workers/simulation_flags.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::sizing {
namespace {

// clang-format off
/// A heap made of Generations heeds these without saying so.
constexpr std::array kOfGenerations{
    "Generations", "NewSize", "MaxNewSize", "OldSize", "NewRatio", "PermSize", "MaxPermSize", "SurvivorRatio",
    "InitialSurvivorRatio", "MaxTenuringThreshold", "MinHeapFreeRatio", "MaxHeapFreeRatio",
    "UseAdaptiveSizePolicy", "ForceAdaptiveSizePolicy"};
/// And these while the adaptive policy is on.
constexpr std::array kOfAdaptivePolicy{"Adaptive sizing", "MinSurvivorRatio", "AlwaysTenure", "NeverTenure"};
/// These it heeds only if it says so.
constexpr std::array kOfCyclesAndRegions{
    "ConcGCThreads", "Concurrent cycles", "G1EvacuationFailureALot", "G1EvacuationFailureALotCount",
    "G1EvacuationFailureALotInterval"};
// clang-format on

bool has(const auto& names, const std::string& name) { return std::ranges::find(names, name) != names.end(); }

bool lists(const auto& names, const FlagBase& flag) {
  return has(names, flag.name()) || has(names, flag.scope().group->title());
}

bool is_of_simulation(const FlagBase& flag) {
  return dynamic_cast<const SimulationFlags*>(flag.scope().group) != nullptr;
}

bool heeds(const Plan& plan, const FlagBase& flag) {
  const Choice& choice = plan.collector;
  if (lists(choice.traits.ignores, flag)) return false;
  if (is_of_simulation(flag)) return plan.all_flags.get<WorkerFlags>().simulates();
  if (lists(choice.traits.heeds, flag)) return true;
  if (const std::vector<std::string>& owners = flag.scope().group->owners(); !owners.empty()) {
    return has(owners, choice.built_as) || has(owners, choice.young_name) || has(owners, choice.old_name);
  }
  if (lists(kOfCyclesAndRegions, flag)) return false;
  if (lists(kOfAdaptivePolicy, flag)) return plan.resizes_adaptively;
  return !lists(kOfGenerations, flag) || *plan.young.maximum != 0;
}

void check_names(const Plan& plan, const std::vector<std::string>& names) {
  const std::vector<const FlagGroup*> groups = plan.all_flags.groups();
  for (const std::string& name : names) {
    if (plan.all_flags.find(name) != nullptr || std::ranges::count(groups, name, &FlagGroup::title) > 0)
      continue;
    throw ConfigError{fmt::format(R"(the traits of the collector "{}" name "{}", which is no flag or group)",
                                  plan.collector.built_as, name)};
  }
}

std::string remedy_for(const Plan& plan, const FlagBase& flag) {
  if (is_of_simulation(flag) && !plan.all_flags.get<WorkerFlags>().simulates())
    return "; it needs -XX:GCExecutor=simulated";
  if (*plan.young.maximum == 0 || !lists(kOfAdaptivePolicy, flag)) return "";
  return fmt::format("; it needs -XX:+{}AdaptiveSizePolicy", plan.parallel() ? "Use" : "Force");
}

}  // namespace

void note_unheeded_flags(Plan& plan) {
  check_names(plan, plan.collector.traits.heeds);
  check_names(plan, plan.collector.traits.ignores);
  // One argument may set several flags, and has an effect if any of them has.
  std::vector<std::string> settled = plan.unheeded;
  std::vector<const FlagBase*> idle;
  for (const FlagGroup* group : plan.all_flags.groups()) {
    for (const FlagBase* flag : group->flags()) {
      if (flag->argument().empty()) continue;
      heeds(plan, *flag) ? settled.push_back(flag->argument()) : idle.push_back(flag);
    }
  }
  for (const FlagBase* flag : idle) {
    if (has(settled, flag->argument())) continue;
    plan.unheeded.push_back(settled.emplace_back(flag->argument()));
    plan.warnings.push_back(fmt::format(R"({} has no effect: the collector "{}" does not heed {}{})",
                                        flag->argument(), plan.collector.name, flag->name(),
                                        remedy_for(plan, *flag)));
  }
}

}  // namespace gclab::sizing
