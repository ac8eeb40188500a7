// A command of the executable, as data. To add one, write a file that returns it, declare it at the end of
// this one, and list it in main.cpp.
//
// A command refuses bad usage or input by throwing; the message goes to standard error, with exit status 2.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gclab/bench/base/output.hpp>
#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench {

/// What the user asked of a command.
struct Invocation {
  Registry registry;  ///< With the plug-ins loaded.
  Launch launch;
  /// Of the parameters that were given, by name and in order. No list is empty.
  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> flags;  ///< HotSpot's, in order, and then what --collector stands for.
  Dialect dialect = Dialect::kJdk8;
  std::vector<std::string> plugins;    ///< Their paths, as typed.
  std::string archive_identity{};      ///< A command adds it, if its input has objects to share.
  std::vector<std::string> command{};  ///< The words after `--`, as typed, if the command takes them.

  /// Throws ConfigError.
  FlagSet parsed_flags() const { return registry.flags(dialect, flags); }

  /// Of a parameter that must be given.
  const std::string& required(const std::string& name) const { return values.at(name).back(); }
  std::vector<std::string> texts(const std::string& name) const {
    return values.contains(name) ? values.at(name) : std::vector<std::string>{};
  }

  // In the rest the last value wins, and one that does not fit throws ConfigError.

  std::optional<std::string> text(const std::string& name) const {
    return values.contains(name) ? std::optional{required(name)} : std::nullopt;
  }
  std::optional<std::int64_t> integer(const std::string& name, std::int64_t low, std::int64_t high) const {
    return text(name) ? std::optional{parse_number(name, required(name), low, high)} : std::nullopt;
  }
  std::optional<double> real(const std::string& name, double low, double high) const {
    return text(name) ? std::optional{parse_number(name, required(name), low, high)} : std::nullopt;
  }
  /// The one that the value names, in any letter case.
  template <class Choice>
  std::optional<Choice> either(const std::string& name, Choice one, Choice other) const {
    if (!text(name)) return std::nullopt;
    for (const Choice choice : {one, other}) {
      if (detail::equal_ignoring_case(required(name), name_of(choice))) return choice;
    }
    throw ConfigError{
        fmt::format(R"({} takes {} or {}, not "{}")", name, name_of(one), name_of(other), required(name))};
  }
};

struct Parameter {
  /// "--scale" is an option; "INPUT" is positional and required, and "[STUDY]" optional.
  std::string name;
  std::string value_name;  ///< For an option, such as "N". Without one it is a switch.
  std::string help;        ///< Without any, --help leaves the option out.
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Parameter> parameters;  ///< Besides --plugin, which every command has.
  bool takes_heap_flags = false;      ///< HotSpot's flags, --collector and --dialect.
  bool takes_command = false;         ///< Another program's line, after `--`.
  /// Empty if the command refuses --collector, which it still receives so that it can say what to write.
  std::string collector_help = R"(One of "gclab collectors"; the default is HotSpot's)";
  bool writes_json = true;  ///< --json.
  std::function<ExitStatus(const Invocation&, Output&)> run;
};

/// Runs the command that the words name, or prints help or the version. Throws for bad usage.
ExitStatus dispatch(std::span<const Command> commands, const Registry& registry, const Launch& launch);

Command run_command();
Command record_command();
Command replay_command();
Command sweep_command();
Command report_command();
Command minheap_command();
Command shape_command();
Command check_command();
Command sizes_command();
Command topology_command();
Command collectors_command();
Command workloads_command();
Command flags_command();

}  // namespace gclab::bench
