// Everything that flags can choose by name: collectors, generations, executors, the workers' policies and
// workloads. Start from builtin_collectors(), which adds its parts just as a plug-in does:
//
//   registry.add<Semispace>("semispace", "Copies between two halves of the heap");
//   registry.add_flags<SemispaceFlags>();
#pragma once

#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/memory/sizes.hpp>
#include <gclab/core/os/stopwatch.hpp>
#include <gclab/core/plugin/heap_options.hpp>
#include <gclab/core/plugin/part.hpp>

namespace gclab {

class Registry;
struct HeapContext;

namespace detail {

struct Runtime;

/// What the sinks that a heap starts with are made from.
struct ObserverSetup {
  HeapContext& heap;
  const HeapOptions& options;
  HeapUsage initial;
  /// Waits for any pause to end, and holds off the next one while it hands Collector::sample_usage() to its
  /// argument. For a thread of the sink's own, until on_shutdown() returns.
  std::function<void(FunctionRef<void(const std::optional<HeapUsage>&)>)> sample;
};

/// What core needs from the folders above it.
struct HeapRules {
  void (*add_flags)(FlagSet&);
  HeapSizes (*size)(const Registry&, FlagSet&);
  /// For every heap, after it is reserved and before its collector is made.
  void (*set_up)(HeapContext&);
  /// The sinks that the flags ask for, such as logs.
  std::vector<std::unique_ptr<EventSink>> (*observe)(const ObserverSetup&);
};

}  // namespace detail

class GCLAB_API Registry {
 public:
  explicit Registry(const detail::HeapRules& rules) : rules_{rules} {}

  /// A name starts with a letter, and goes on with letters, digits, '-' and '_'; a collector's may also hold
  /// '+'. Throws ConfigError if it does not, or if a part of the same kind has it in any letter case.
  template <class Implementation>
  void add(std::string name, std::string description, typename Implementation::Traits traits = {}) {
    using Setup = typename Implementation::Setup;
    const auto make = []([[maybe_unused]] Setup& setup) {
      if constexpr (std::is_default_constructible_v<Implementation>) {
        return std::make_unique<Implementation>();
      } else {
        return std::make_unique<Implementation>(setup);
      }
    };
    add_factory<typename Implementation::Interface>(std::move(name), std::move(description), make,
                                                    std::move(traits));
  }

  /// The same, for a part whose constructor takes more than its Setup.
  template <class Interface>
  void add_factory(std::string name, std::string description, typename Interface::Factory make,
                   typename Interface::Traits traits = {}) {
    auto part = std::make_shared<Registered<Interface>>(
        Registered<Interface>{name, std::move(description), std::move(make), std::move(traits)});
    add_slot({Interface::kKind, std::move(name), std::move(part)});
  }

  /// Every heap then accepts the FlagGroup's flags, and its parts read them with `flags.get<Group>()`.
  /// If it has an `owner`, the name of a collector or a generation, its flags draw a note under any other.
  /// Call this once for each owner.
  template <class Group>
  void add_flags(std::string owner = {}) {
    flag_groups_.push_back({&add_group<Group>, std::move(owner)});
  }

  /// Calls a plug-in's function. If all its parts are collectors or generations, they own all its flags.
  void add_plugin(void (*add_to)(Registry&));

  /// Ignores letter case. Throws ConfigError, which lists the names that there are.
  template <class Interface>
  const Registered<Interface>& find(std::string_view name) const {
    return *static_cast<const Registered<Interface>*>(find_slot(Interface::kKind, name).part.get());
  }

  /// In the order in which they were added.
  template <class Interface>
  std::vector<Registered<Interface>> all() const {
    std::vector<Registered<Interface>> parts;
    for (const Slot& slot : slots_) {
      if (slot.kind == Interface::kKind) parts.push_back(find<Interface>(slot.name));
    }
    return parts;
  }

  /// Every flag, at its default or as the arguments set it. Throws ConfigError for one that is refused, or if
  /// two groups declare one name.
  FlagSet flags(Dialect dialect = Dialect::kJdk8, std::span<const std::string> arguments = {}) const;
  /// Resolves parsed flags to a collector and a geometry, on this machine. Throws ConfigError.
  HeapSizes size(FlagSet& flags) const { return rules_.size(*this, flags); }
  HeapSizes size(FlagSet&& flags) const { return size(flags); }

 private:
  friend struct HeapContext;
  friend struct detail::Runtime;

  struct Slot {
    std::string kind;
    std::string name;
    std::shared_ptr<const void> part;  ///< The Registered<> of the interface of that kind.
  };

  struct GroupEntry {
    FlagGroup& (*add)(FlagSet&, const std::string& owner);
    std::string owner;
    std::vector<std::string> implied_owners{};
  };

  template <class Group>
  static FlagGroup& add_group(FlagSet& flags, const std::string& owner) {
    return flags.add<Group>(owner);
  }

  void add_slot(Slot slot);
  const Slot& find_slot(std::string_view kind, std::string_view name) const;

  detail::HeapRules rules_;
  std::vector<Slot> slots_;
  std::vector<GroupEntry> flag_groups_;
};

}  // namespace gclab
