// The collectors that a heap can choose among, with their flags and the rules that size a heap.
// The built-in ones are added by explicit calls, just as a plug-in's are: see builtin_collectors().
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/catalogue.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/log_style.hpp>
#include <gclab/core/sizes.hpp>

namespace gclab {

class Collector;
struct HeapContext;

class Registry {
 public:
  struct Entry {
    std::string name;
    std::string young_name;  ///< Both empty unless the collector is a pair of generations.
    std::string old_name;
    std::string description;
    std::function<std::unique_ptr<Collector>(HeapContext&)> make;
    LogStyle log_style;
  };

  /// Resolves parsed flags to a collector's name and the heap's geometry.
  using Sizer = std::function<HeapSizes(FlagSet&)>;

  explicit Registry(Sizer sizer) : sizer_{std::move(sizer)} {}

  /// Throws ConfigError if the name is taken.
  void add(Entry entry);
  template <class Plugin>
  void add(std::string name, std::string description) {
    add({std::move(name), {}, {}, std::move(description), [](HeapContext& heap) {
           return std::make_unique<Plugin>(heap);
         }});
  }

  void add_flags(std::function<void(FlagSet&)> declare) { flag_declarations_.push_back(std::move(declare)); }
  template <class Group>
  void add_flags() {
    add_flags([](FlagSet& flags) { flags.add<Group>(); });
  }

  /// Runs for every heap, after it is reserved and before its collector is made.
  void add_set_up(std::function<void(HeapContext&)> step) { set_up_steps_.push_back(std::move(step)); }
  void set_up(HeapContext& heap) const {
    for (const auto& step : set_up_steps_) step(heap);
  }

  /// The executors and the workers' policies.
  Catalogue& catalogue() { return catalogue_; }
  const Catalogue& catalogue() const { return catalogue_; }

  const std::vector<Entry>& collectors() const { return collectors_; }
  /// Throws ConfigError, which lists the names that there are.
  const Entry& find(std::string_view name) const;

  /// Every flag, core's own included, at its default.
  FlagSet flags(Dialect dialect = Dialect::kJdk8) const;
  HeapSizes size(FlagSet& flags) const { return sizer_(flags); }

 private:
  Sizer sizer_;
  std::vector<Entry> collectors_;
  std::vector<std::function<void(FlagSet&)>> flag_declarations_;
  std::vector<std::function<void(HeapContext&)>> set_up_steps_;
  Catalogue catalogue_;
};

}  // namespace gclab
