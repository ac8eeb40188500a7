#include <map>

#include <fmt/format.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/study/pasted_flags.hpp>
#include <gclab/bench/study/sides.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/plugin/plugin_library.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::bench::study {
namespace {

constexpr std::string_view kThreadsFlag = "-XX:ParallelGCThreads=";

std::string naming(const std::string& collector) { return "-XX:GCCollector=" + collector; }

class SideMaker {
 public:
  SideMaker(const Study& study, const Registry& registry, const Words& plugins)
      : study_{study},
        registry_{registry},
        plugins_{plugins},
        own_{this_build(registry, plugins, study.dialect)} {}

  Side side_named(const Item& item) {
    const Variant* found = nullptr;
    Words names;
    for (const Variant& variant : study_.variants) {
      names.push_back(variant.name.text);
      if (!detail::equal_ignoring_case(variant.name.text, item.text)) continue;
      if (found != nullptr)
        variant.name.refuse(fmt::format("[variant.{}] is there twice", variant.name.text));
      found = &variant;
    }
    if (found != nullptr) return side_of(*found);
    try {
      const std::string collector = own_->size({naming(item.text)}).collector;
      return settled({collector, item, own_, {naming(collector)}});
    } catch (const ConfigError& error) {
      const std::string hint = did_you_mean(item.text, names);
      item.refuse(hint.empty() ? error.what()
                               : fmt::format(R"(there is no variant "{}"; {})", item.text,
                                             hint.substr(0, hint.size() - 1)));
    }
  }

 private:
  Side side_of(const Variant& variant) {
    Side side{variant.name.text, variant.name, engine_of(variant)};
    std::vector<Item> own = variant.flags;
    std::erase_if(own, [](const Item& flag) { return takes_over_the_log(flag.text); });
    side.flags = side.own_flags = texts_of(own);
    for (const Item& flag : own) note_threads(flag, side);
    if (variant.collector) {
      side.flags.push_back(naming(variant.collector->text));
      checked_at(*variant.collector, [&] { return side.engine->size({side.flags.back()}); });
    }
    if (!size_or_blame(side, own).collector_is_chosen) {
      if (accepts(side, {naming(side.name)})) {
        side.flags.push_back(naming(side.name));
      } else if (!variant.java) {  // A JVM's own choice is worth measuring.
        variant.name.refuse(fmt::format(R"([variant.{}] needs a "collector")", side.name));
      }
    }
    return settled(std::move(side));
  }

  static bool accepts(const Side& side, const Words& flags) {
    try {
      side.engine->size(flags);
      return true;
    } catch (const ConfigError&) {
      return false;
    }
  }

  /// A refusal goes to the line of the flag that follows the longest start of its own that is accepted.
  static Sizing size_or_blame(const Side& side, const std::vector<Item>& own) {
    try {
      return side.engine->size(side.flags);
    } catch (const ConfigError& error) {
      Words flags = side.flags;
      for (std::size_t count = own.size(); count-- > 0;) {
        flags.erase(flags.begin() + static_cast<std::ptrdiff_t>(count));
        if (accepts(side, flags)) own[count].refuse(error.what());
      }
      side.place.refuse(error.what());
    }
  }

  void note_threads(const Item& flag, Side& side) const {
    if (!flag.text.starts_with(kThreadsFlag)) return;
    if (study_.has_worker_counts())
      flag.refuse(R"(both the study and this variant set ParallelGCThreads; drop one)");
    side.threads = static_cast<unsigned>(
        Item{flag.text.substr(kThreadsFlag.size()), flag.place}.integer("ParallelGCThreads", 1, kMaxWorkers));
  }

  std::shared_ptr<const Engine> engine_of(const Variant& variant) {
    if (variant.java) return jvm_of(variant, *variant.java);
    if (variant.gclab) {
      Words plugins;
      for (const Item& plugin : variant.plugins) plugins.push_back(plugin.as_path());
      return checked_at(*variant.gclab,
                        [&] { return other_build(variant.gclab->as_path(), plugins, study_.dialect); });
    }
    Registry registry = registry_;
    Words plugins = plugins_;
    load_plugins(variant.plugins, registry, plugins);
    return this_build(std::move(registry), std::move(plugins), study_.dialect);
  }

  std::shared_ptr<const Engine> jvm_of(const Variant& variant, const Item& java) {
    if (variant.gclab) variant.gclab->refuse(R"(a variant has "java" or "gclab", not both)");
    if (!variant.plugins.empty()) variant.plugins.front().refuse("a JVM takes no plug-ins");
    if (study_.dialect != Dialect::kJdk8) java.refuse("a JVM cannot run in the dialect of JDK 7");
    const std::string where = java.text == "java" ? java.text : java.as_path();
    std::shared_ptr<const Engine>& engine = jvms_[where];
    if (!engine) engine = checked_at(java, [&] { return jvm_at(where); });
    return engine;
  }

  static Side settled(Side side) {
    const Sizing sizing = side.engine->size(side.flags);
    side.collector = sizing.collector;
    side.has_fixed_generations = sizing.has_fixed_generations;
    side.has_workers = !side.heeded_among({std::string{kThreadsFlag} + "1"}).empty();
    side.flags_for_scaling =
        side.heeded_among({"-XX:-UseAdaptiveSizePolicy", "-XX:-UseDynamicNumberOfGCThreads"});
    return side;
  }

  const Study& study_;
  const Registry& registry_;
  const Words& plugins_;
  std::shared_ptr<const Engine> own_;
  std::map<std::string, std::shared_ptr<const Engine>> jvms_;
};

}  // namespace

Words Side::heeded_among(const Words& candidates) const {
  Words kept = known_among(candidates);
  Words all = kept;
  append(all, flags);
  const Words unheeded = engine->size(all).unheeded;
  std::erase_if(kept, [&](const std::string& flag) { return std::ranges::count(unheeded, flag) > 0; });
  return kept;
}

Words Side::known_among(const Words& candidates, bool known) const {
  Words kept = candidates;
  std::erase_if(kept, [&](const std::string& flag) { return engine->knows(flag) != known; });
  return kept;
}

std::vector<Side> sides_of(const Study& study, const Registry& registry, const Words& plugins) {
  SideMaker maker{study, registry, plugins};
  return meanings_of(
      study.collectors, [&](const Item& item) { return maker.side_named(item); }, &Side::name);
}

void load_plugins(const std::vector<Item>& plugins, Registry& registry, Words& loaded) {
  for (const Item& plugin : plugins) {
    if (std::ranges::count(loaded, plugin.as_path()) > 0) continue;
    checked_at(plugin, [&] { load_plugin(registry, loaded.emplace_back(plugin.as_path())); });
  }
}

}  // namespace gclab::bench::study
