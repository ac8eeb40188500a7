// Which collector a command line asks for: by name, by HotSpot's switches, or by saying nothing.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/hotspot/generational/parts.hpp>
#include <gclab/collectors/hotspot/sizing/plan.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::sizing {
namespace {

struct Pairing {
  std::string_view name;
  Young young;
  Old old;
};

/// So many of the pairings, in this order, are tried as the host of a plug-in's part.
constexpr std::size_t kHostCount = 5;
constexpr std::array kPairings{
    Pairing{"parnew", Young::kParNew, Old::kTenured},
    Pairing{"serial", Young::kDefNew, Old::kTenured},
    Pairing{"parallel", Young::kPsScavenge, Old::kParallelCompact},
    Pairing{"parallel-serial-old", Young::kPsScavenge, Old::kPsMarkSweep},
    Pairing{"cms", Young::kParNew, Old::kCms},
    Pairing{"DefNew+CMS", Young::kDefNew, Old::kCms},
    Pairing{"g1", Young::kG1, Old::kG1},
};

constexpr std::string_view kConflict =
    "Conflicting collector combinations in option list; please refer to the release notes for the "
    "combinations allowed";

Choice pair(Young young, Old old, std::string reason) {
  const auto matches = [&](const Pairing& pairing) { return pairing.young == young && pairing.old == old; };
  const std::string name{std::ranges::find_if(kPairings, matches)->name};
  return {name, name, std::string{name_of(young)}, std::string{name_of(old)}, young, old, std::move(reason)};
}

/// Calls `visit` with each switch and with the position that it has under `choice`.
void for_each_switch(auto& flags, const Choice& choice, auto visit) {
  visit(flags.use_serial_gc, choice.young == Young::kDefNew && choice.old == Old::kTenured);
  visit(flags.use_par_new_gc, choice.young == Young::kParNew);
  visit(flags.use_conc_mark_sweep_gc, choice.old == Old::kCms);
  visit(flags.use_parallel_gc, choice.young == Young::kPsScavenge);
  visit(flags.use_parallel_old_gc, choice.old == Old::kParallelCompact);
  visit(flags.use_g1_gc, choice.old == Old::kG1);
}

bool turned_off(const Flag<bool>& flag) { return flag.request() == false; }

std::string spell_switch(const Flag<bool>& flag) {
  return fmt::format("-XX:{}{}", stated(flag) ? '+' : '-', flag.name());
}

/// A plug-in's part takes the place of the usual partner of the other one. Two of them run as ParNew's pair.
Choice pair_with_plug_in(const std::string& young, const std::string& old, const std::string& reason) {
  const std::span hosts = std::span{kPairings}.first(kHostCount);
  const auto by_young = std::ranges::find(hosts, young, [](Pairing host) { return name_of(host.young); });
  const auto by_old = std::ranges::find(hosts, old, [](Pairing host) { return name_of(host.old); });
  if (by_young != hosts.end() && by_old != hosts.end()) {
    throw ConfigError{
        fmt::format(R"({} does not pair with {}; "gclab collectors" lists the pairs)", young, old)};
  }
  const Pairing host = by_young != hosts.end() ? *by_young : by_old != hosts.end() ? *by_old : hosts[0];
  return {young + '+' + old,
          std::string{host.name},
          young,
          old,
          host.young,
          host.old,
          fmt::format("{}; sized as {}", reason, host.name)};
}

Choice find_by_name(const Registry& registry, const std::string& name) {
  const std::string reason = "given by name";
  for (const auto& [short_name, young, old] : kPairings) {
    if (detail::equal_ignoring_case(name, short_name) ||
        detail::equal_ignoring_case(name, fmt::format("{}+{}", name_of(young), name_of(old)))) {
      return pair(young, old, reason);
    }
  }
  const std::size_t plus = name.find('+');
  const auto is_named = [&](const auto& whole) { return detail::equal_ignoring_case(whole.name, name); };
  if (plus == std::string::npos || std::ranges::any_of(registry.all<Collector>(), is_named)) {
    const std::string& whole = registry.find<Collector>(name).name;
    return {.name = whole, .built_as = whole, .reason = reason};
  }
  const std::string& young = registry.find<gclab::Young>(name.substr(0, plus)).name;
  return pair_with_plug_in(young, registry.find<gclab::Old>(name.substr(plus + 1)).name, reason);
}

Choice choose_by_name(const Plan& plan) {
  const CollectorFlags& flags = plan.collector_flags;
  const std::string name = stated(flags.collector);
  Choice choice = find_by_name(plan.registry, name);
  for_each_switch(flags, choice, [&](const Flag<bool>& flag, bool on) {
    if (flag.request().value_or(on) == on) return;
    refuse(kConflict,
           fmt::format(R"(The collector "{}" contradicts {}; drop one.)", name, spell_switch(flag)));
  });
  return choice;
}

Choice choose_by_switches(const Plan& plan) {
  const CollectorFlags& flags = plan.collector_flags;
  std::vector<std::string> given;
  for_each_switch(flags, {}, [&](const Flag<bool>& flag, bool) {
    if (flag.request()) given.push_back(spell_switch(flag));
  });
  std::string reason = fmt::format("given {}", fmt::join(given, " "));

  const bool cms = stated(flags.use_conc_mark_sweep_gc);
  const bool par_new = stated(flags.use_par_new_gc);
  const std::array families{stated(flags.use_serial_gc), par_new || cms, stated(flags.use_g1_gc),
                            stated(flags.use_parallel_gc) || stated(flags.use_parallel_old_gc)};
  const auto chosen = std::ranges::count(families, true);
  if (chosen > 1) refuse(kConflict, fmt::format("Keep one collector of {}.", fmt::join(given, " ")));

  if (stated(flags.use_serial_gc)) return pair(Young::kDefNew, Old::kTenured, reason);
  if (stated(flags.use_g1_gc)) return pair(Young::kG1, Old::kG1, reason);
  if (cms) return pair(turned_off(flags.use_par_new_gc) ? Young::kDefNew : Young::kParNew, Old::kCms, reason);
  if (par_new) return pair(Young::kParNew, Old::kTenured, reason);
  if (chosen == 0) {
    if (plan.machine.cpus < 2) return pair(Young::kDefNew, Old::kTenured, "default on one CPU");
    if (plan.jdk7() && turned_off(flags.use_parallel_gc)) return pair(Young::kDefNew, Old::kTenured, reason);
    reason = "default on 2 or more CPUs" + (given.empty() ? "" : ", and " + reason);
  }
  const Old old = turned_off(flags.use_parallel_old_gc) ? Old::kPsMarkSweep : Old::kParallelCompact;
  return pair(Young::kPsScavenge, old, reason);
}

}  // namespace

Choice choose_collector(const Plan& plan) {
  const CollectorFlags& flags = plan.collector_flags;
  Choice choice = stated(flags.collector).empty() ? choose_by_switches(plan) : choose_by_name(plan);
  const bool works_alone = plan.workers.given() ? *plan.workers == 0 : plan.machine.cpus == 1;
  if (plan.jdk7() && choice.young == Young::kParNew && works_alone && !choice.has_plug_in_part()) {
    return pair(Young::kDefNew, choice.old, choice.reason + "; in jdk7 ParNew without workers is DefNew");
  }
  return choice;
}

void publish_choice(const Choice& choice, CollectorFlags& flags) {
  if (*flags.collector != choice.name) flags.collector.derive(choice.name);
  for_each_switch(flags, choice, [](Flag<bool>& flag, bool on) { publish(flag, on); });
}

}  // namespace gclab::sizing

std::pair<std::string, std::string> gclab::generations_of(std::string_view collector) {
  const auto* const pairing = std::ranges::find(sizing::kPairings, collector, &sizing::Pairing::name);
  if (pairing == sizing::kPairings.end()) return {};
  return {std::string{name_of(pairing->young)}, std::string{name_of(pairing->old)}};
}
