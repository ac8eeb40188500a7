// Which collector a command line asks for: by name, by HotSpot's switches, or by saying nothing.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/hotspot/generational/parts.hpp>
#include <gclab/collectors/hotspot/sizing/rules.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::sizing {
namespace {

constexpr std::string_view kConflict =
    "Conflicting collector combinations in option list; please refer to the release notes for the "
    "combinations allowed";

Choice choice_of(const Registered<Collector>& collector, std::string reason) {
  const CollectorTraits& traits = collector.traits;
  return {collector.name, collector.name, traits.young, traits.old, std::move(reason), traits};
}

/// The first collector that was registered with such generations.
std::optional<Registered<Collector>> first_with(const Registry& registry, auto matches) {
  for (const auto& collector : registry.all<Collector>()) {
    if (!collector.traits.young.empty() && matches(collector.traits)) return collector;
  }
  return std::nullopt;
}

std::optional<Registered<Collector>> find_pair(const Registry& registry, std::string_view pair) {
  return first_with(registry, [&](const CollectorTraits& traits) {
    return detail::equal_ignoring_case(pair, traits.young + '+' + traits.old);
  });
}

/// Calls `visit` with each switch and with the position that it has for a collector of these generations.
void for_each_switch(auto& flags, const CollectorTraits& traits, auto visit) {
  visit(flags.use_serial_gc, traits.young == "DefNew" && traits.old == "Tenured");
  visit(flags.use_par_new_gc, traits.young == "ParNew");
  visit(flags.use_conc_mark_sweep_gc, traits.old == "CMS");
  visit(flags.use_parallel_gc, traits.young == "PSScavenge");
  visit(flags.use_parallel_old_gc, traits.old == "ParallelCompact");
  visit(flags.use_g1_gc, traits.old == "G1");
  visit(flags.use_shenandoah_gc, traits.old == "Shenandoah");
}

bool turned_off(const Flag<bool>& flag) { return flag.request() == false; }

std::string spell_switch(const Flag<bool>& flag) {
  return fmt::format("-XX:{}{}", stated(flag) ? '+' : '-', flag.name());
}

/// A plug-in's part takes the place of the usual partner of the other one. ParNew's pair is the usual one for
/// Tenured, and for two such parts.
Choice pair_with_plug_in(const Registry& registry, const std::string& young, const std::string& old,
                         const std::string& reason) {
  const auto by_young = first_with(registry, [&](const auto& traits) { return traits.young == young; });
  const auto by_old = first_with(registry, [&](const auto& traits) { return traits.old == old; });
  if (by_young && by_old) {
    throw ConfigError{
        fmt::format(R"({} does not pair with {}; "gclab collectors" lists the pairs)", young, old)};
  }
  const auto& par_new = registry.find<Collector>("parnew");
  Registered<Collector> host =
      by_young.value_or(old == par_new.traits.old ? par_new : by_old.value_or(par_new));
  // The part may read any flag of the generations or the workers.
  host.traits.heeds.insert(host.traits.heeds.end(), {"AlwaysTenure", "NeverTenure"});
  host.traits.ignores.clear();
  return {young + '+' + old, host.name, young, old, fmt::format("{}; sized as {}", reason, host.name),
          host.traits};
}

Choice find_by_name(const Registry& registry, const std::string& name) {
  const std::string reason = "given by name";
  const std::size_t plus = name.find('+');
  const auto is_named = [&](const auto& whole) { return detail::equal_ignoring_case(whole.name, name); };
  if (plus == std::string::npos || std::ranges::any_of(registry.all<Collector>(), is_named))
    return choice_of(registry.find<Collector>(name), reason);
  if (const auto pair = find_pair(registry, name)) return choice_of(*pair, reason);
  const std::string& young = registry.find<Young>(name.substr(0, plus)).name;
  return pair_with_plug_in(registry, young, registry.find<Old>(name.substr(plus + 1)).name, reason);
}

Choice choose_by_name(const Registry& registry, const CollectorFlags& flags) {
  const std::string name = stated(flags.collector);
  Choice choice = find_by_name(registry, name);
  for_each_switch(flags, choice.traits, [&](const Flag<bool>& flag, bool on) {
    if (flag.request().value_or(on) == on) return;
    refuse(kConflict,
           fmt::format(R"(The collector "{}" contradicts {}; drop one.)", name, spell_switch(flag)));
  });
  return choice;
}

/// No other may stand in for it. A plug-in that declares such a switch has taken it over.
void refuse_missing_collector(const FlagSet& flags) {
  for (const char* name : {"UseZGC", "UseEpsilonGC"}) {
    const FlagBase& flag = *flags.find(name);
    if (flag.scope().group->honoured() || flag.value_text() != "true") continue;
    refuse(
        fmt::format("Option -XX:+{} not supported", name),
        R"(gclab lacks this collector. Drop the flag for one of "gclab collectors", or run a JVM's own with --java.)");
  }
}

Choice choose_by_switches(const Registry& registry, const Plan& plan) {
  const CollectorFlags& flags = plan.collector_flags;
  std::vector<std::string> given;
  for_each_switch(flags, {}, [&](const Flag<bool>& flag, bool) {
    if (flag.request()) given.push_back(spell_switch(flag));
  });
  std::string reason = fmt::format("given {}", fmt::join(given, " "));

  const bool cms = stated(flags.use_conc_mark_sweep_gc);
  const bool par_new = stated(flags.use_par_new_gc);
  const std::array families{stated(flags.use_serial_gc), par_new || cms, stated(flags.use_g1_gc),
                            stated(flags.use_shenandoah_gc),
                            stated(flags.use_parallel_gc) || stated(flags.use_parallel_old_gc)};
  const auto chosen = std::ranges::count(families, true);
  if (chosen > 1) refuse(kConflict, fmt::format("Keep one collector of {}.", fmt::join(given, " ")));

  const auto named = [&](const char* name) { return choice_of(registry.find<Collector>(name), reason); };
  if (stated(flags.use_serial_gc)) return named("serial");
  if (stated(flags.use_g1_gc)) return named("g1");
  if (stated(flags.use_shenandoah_gc)) return named("shenandoah");
  if (cms) return named(turned_off(flags.use_par_new_gc) ? "DefNew+CMS" : "cms");
  if (par_new) return named("parnew");
  if (chosen == 0 && *plan.embedding.conservative_roots)
    return choice_of(registry.find<Collector>("sticky-immix"), "default under GCConservativeRoots");
  if (chosen == 0) {
    const auto& serial = registry.find<Collector>("serial");
    if (stated(flags.never_server)) return choice_of(serial, "default under NeverActAsServerClassMachine");
    if (plan.cpus < 2 && !stated(flags.always_server)) return choice_of(serial, "default on one CPU");
    if (plan.jdk7() && turned_off(flags.use_parallel_gc)) return named("serial");
    const std::string where = plan.cpus < 2 ? "under AlwaysActAsServerClassMachine" : "on 2 or more CPUs";
    reason = "default " + where + (given.empty() ? "" : ", and " + reason);
  }
  return named(turned_off(flags.use_parallel_old_gc) ? "parallel-serial-old" : "parallel");
}

}  // namespace

Choice choose_collector(const Registry& registry, const Plan& plan) {
  refuse_missing_collector(plan.all_flags);
  const CollectorFlags& flags = plan.collector_flags;
  Choice choice =
      stated(flags.collector).empty() ? choose_by_switches(registry, plan) : choose_by_name(registry, flags);
  const bool works_alone = plan.workers.given() ? *plan.workers == 0 : plan.cpus == 1;
  if (!plan.jdk7() || !works_alone) return choice;
  // A copy of a collector is not replaced by the original's sibling.
  const auto parallel = find_pair(registry, "ParNew+" + choice.old_name);
  const auto serial = find_pair(registry, "DefNew+" + choice.old_name);
  if (!parallel || !serial || parallel->name != choice.name) return choice;
  return choice_of(*serial, choice.reason + "; in jdk7 ParNew without workers is DefNew");
}

void publish_choice(const Choice& choice, CollectorFlags& flags) {
  if (*flags.collector != choice.name) flags.collector.derive(choice.name);
  for_each_switch(flags, choice.traits, [](Flag<bool>& flag, bool on) { publish(flag, on); });
}

}  // namespace gclab::sizing
