// A command of the executable, as data. To add one, write a file that returns it and list it in main.cpp.
//
// A command refuses bad usage or input by throwing; the message goes to standard error, with exit status 2.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/cli/output.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench {

enum class ExitStatus { kSuccess = 0, kCheckFailed = 1, kBadInput = 2, kOutOfMemory = 3 };

/// What the user asked of a command.
struct Invocation {
  Registry registry;  ///< With the plug-ins loaded.
  Launch launch;
  /// Of the parameters that were given, by name and in order. No list is empty.
  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> flags;  ///< HotSpot's, in order, and then what --collector stands for.
  Dialect dialect = Dialect::kJdk8;
  std::vector<std::string> plugins;  ///< Their paths, as typed.
  std::string archive_identity{};    ///< A command adds it, if its input has objects to share.

  /// Throws ConfigError.
  FlagSet parsed_flags() const { return registry.flags(dialect, flags); }

  /// Of a parameter that must be given.
  const std::string& required(const std::string& name) const { return values.at(name).back(); }
  /// The last value wins, here and in the numbers.
  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  /// These two throw ConfigError unless the value is a decimal number from `low` to `high`.
  std::optional<std::int64_t> integer(const std::string& name, std::int64_t low, std::int64_t high) const;
  std::optional<double> real(const std::string& name, double low, double high) const;
};

/// `what` starts the message of the ConfigError.
std::int64_t parse_number(std::string_view what, const std::string& text, std::int64_t low,
                          std::int64_t high);
double parse_number(std::string_view what, const std::string& text, double low, double high);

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
  /// Empty if the command refuses --collector, which it still receives so that it can say what to write.
  std::string collector_help = R"(One of "gclab collectors"; the default is HotSpot's)";
  bool writes_json = true;  ///< --json.
  std::function<ExitStatus(const Invocation&, Output&)> run;
};

}  // namespace gclab::bench
