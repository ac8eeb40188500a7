// The sides of a study: each entry of its `collectors`, which is a collector of this build or a variant.
#pragma once

#include <gclab/bench/study/engine.hpp>

namespace gclab::bench::study {

struct Side {
  /// Those of the flags that do something under its collector, judged one by one.
  Words heeded_among(const Words& candidates) const;
  /// Those of the flags that its engine knows, or does not.
  Words known_among(const Words& candidates, bool known = true) const;

  std::string name;
  Item place;
  std::shared_ptr<const Engine> engine;
  Words flags;  ///< Its own, and then the one that names its collector, if it needs that.
  Words own_flags;
  std::string collector;
  bool has_fixed_generations = false;
  bool has_workers = false;
  Words flags_for_scaling;          ///< They keep its work the same as its workers grow in number.
  std::optional<unsigned> threads;  ///< If its own flags say.
};

/// The registry has the study's `plugins`. Throws ConfigError, which names the place of a mistake.
std::vector<Side> sides_of(const Study& study, const Registry& registry, const Words& plugins);

/// Loads those of the plug-ins that are not among the `loaded`, and adds their paths there.
void load_plugins(const std::vector<Item>& plugins, Registry& registry, Words& loaded);

}  // namespace gclab::bench::study
