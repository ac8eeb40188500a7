// The only file that includes CLI11, which takes seconds to compile. HotSpot's flags follow a grammar of
// their own, so they are set aside before CLI11 sees the rest: see word_sorting.hpp.
#include <algorithm>
#include <filesystem>
#include <memory>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/cli/word_sorting.hpp>
#include <gclab/bench/run/build_info.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/core/flags/typography.hpp>
#include <gclab/core/plugin/plugin_library.hpp>

namespace gclab::bench {
namespace {

/// Without the brackets of an optional one.
std::string bare(const std::string& name) {
  return name.starts_with('[') ? name.substr(1, name.size() - 2) : name;
}

std::vector<Parameter> parameters_of(const Command& command) {
  std::vector<Parameter> all = command.parameters;
  if (command.takes_heap_flags) {
    all.push_back({"--collector", "NAME", command.collector_help});
    all.push_back({"--dialect", "jdk8|jdk7", "Whose flags, sizing rules and logs apply (default: jdk8)"});
  }
  if (command.writes_json)
    all.push_back({"--json", "FILE", "Write the result as JSON; with -, to standard output"});
  return all;
}

std::string examples_text(const std::vector<std::string>& examples) {
  return fmt::format("Examples:\n  {}", fmt::join(examples, "\n  "));
}

void declare(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary);
  for (const auto& [name, value_name, help] : parameters_of(command)) {
    if (name.starts_with('[')) {
      parser.add_option(bare(name))->description(help);
    } else if (!name.starts_with("--")) {
      parser.add_option(name)->description(help)->required();
    } else if (value_name.empty()) {
      parser.add_flag(name)->description(help);
    } else {
      parser.add_option(name)->description(help)->type_name(value_name)->take_last();
    }
    if (help.empty()) parser.get_option(bare(name))->group("");  // CLI11 lists no nameless group.
  }
  parser.add_option("--plugin")
      ->description("Load collectors, policies or workloads from a library; repeatable")
      ->type_name("LIB.so")
      ->take_all();
  std::string notes;
  if (command.takes_heap_flags)
    notes += "HotSpot's flags, such as -Xmx1g or -XX:+UseParallelGC, may stand anywhere.\n\n";
  if (command.takes_command)
    notes += "A Java program's line comes last, as -- java ARGS... gclab reads no option after the --.\n\n";
  parser.footer(notes + examples_text(command.examples));
}

/// Leaves a footer's lines as they are. CLI11 would fill them as prose, and so break the examples.
class HelpFormatter final : public CLI::Formatter {
  std::string make_footer(const CLI::App* /*app*/) const override { return ""; }

  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    const std::string help = Formatter::make_help(app, std::move(name), mode);
    return fmt::format("{}\n\n{}\n", help.substr(0, help.find_last_not_of('\n') + 1), app->get_footer());
  }
};

void declare(CLI::App& app, std::span<const Command> commands) {
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", fmt::format("gclab {}", kBuildInfo.version));
  app.require_subcommand(1);
  std::vector<std::string> examples;
  for (const Command& command : commands) {
    declare(app, command);
    examples.push_back(command.examples.at(0));
  }
  app.footer(examples_text(examples));
}

const Command& find_command(std::span<const Command> commands, const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw ConfigError{
      fmt::format(R"(unknown command "{}"; {}"gclab --help" lists them)", name, did_you_mean(name, names))};
}

const std::string& value_of(std::string_view option, const std::string& word) {
  if (word.empty() || word.starts_with("--")) throw ConfigError{fmt::format("{} needs a value", option)};
  return word;
}

void load_plugins(const CLI::App& parser, Invocation& invocation) {
  invocation.plugins = parser.get_option("--plugin")->results();
  for (const std::string& path : invocation.plugins) {
    const Plugin& plugin = load_plugin(invocation.registry, value_of("--plugin", path));
    invocation.launch.plugins.push_back({path, plugin.build});
  }
}

void read_parameters(const Command& command, const CLI::App& parser, Invocation& invocation) {
  for (const Parameter& parameter : parameters_of(command)) {
    const std::string name = bare(parameter.name);
    for (const std::string& word : parser.get_option(name)->results())
      invocation.values[name].push_back(value_of(name, word));
  }
  if (const auto name = invocation.text("--collector"))
    invocation.flags.push_back("-XX:GCCollector=" + *name);
  invocation.dialect =
      invocation.either("--dialect", Dialect::kJdk8, Dialect::kJdk7).value_or(Dialect::kJdk8);
}

detail::RefusedOption unexpected(const Command& command, const std::string& word) {
  std::vector<std::string> names{"--plugin", "--help"};
  for (const Parameter& parameter : parameters_of(command)) names.push_back(parameter.name);
  const std::string guess = word.starts_with("--") ? did_you_mean(word.substr(0, word.find('=')), names) : "";
  return {fmt::format(R"(The following argument was not expected: {}; {}see "gclab {} --help")", word, guess,
                      command.name),
          word};
}

/// Refuses what is left over: a word that is neither gclab's nor a JVM's.
detail::OptionLine read_flags(const Command& command, std::span<const std::string> words) {
  if (!command.takes_heap_flags && !words.empty()) {
    if (command.takes_command)
      throw ConfigError{
          fmt::format(R"({} is no option of "gclab {}"; the program's line comes last, as -- java ARGS...)",
                      words.front(), command.name)};
    if (!is_jvm_option(words.front())) throw unexpected(command, words.front());
    throw ConfigError{
        fmt::format(R"("gclab {}" takes no HotSpot flags; drop {})", command.name, words.front())};
  }
  detail::OptionLine line = detail::read_options(words);
  for (const std::string& word : line.options) {
    if (!is_jvm_option(word)) throw line.locate(unexpected(command, word));
  }
  for (const std::string& note : line.notes) complain("warning: " + note);
  return line;
}

/// Removes the first `--` and what follows it, if the command takes that, and returns the latter.
std::vector<std::string> take_program_line(std::span<const Command> commands,
                                           std::vector<std::string>& words) {
  const auto command = std::ranges::find(commands, take_command(words).first.value_or(""), &Command::name);
  const auto dashes = std::ranges::find(words, "--");
  if (command == commands.end() || !command->takes_command || dashes == words.end()) return {};
  std::vector<std::string> line{dashes + 1, words.end()};
  words.erase(dashes, words.end());
  return line;
}

ExitStatus parse_and_run(std::span<const Command> commands, std::span<const std::string> typed,
                         Invocation invocation) {
  const auto [name, rest] = take_command(typed);
  const Command* const command = name ? &find_command(commands, *name) : nullptr;
  auto [words, java] = name ? sort_words(rest, parameters_of(*command)) : SortedWords{rest};
  if (name) words.insert(words.begin(), *name);

  CLI::App app{"HotSpot's classic garbage collectors, to run, measure and change.", "gclab"};
  declare(app, commands);
  try {
    std::reverse(words.begin(), words.end());  // As CLI11 takes them.
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    if (command != nullptr) {
      throw ConfigError{fmt::format(R"({}; see "gclab {} --help")", error.what(), command->name)};
    }
  }
  if (command == nullptr) throw ConfigError{"a command must come first\n\n" + app.help()};

  const CLI::App& parser = *app.get_subcommand(command->name);
  const detail::OptionLine line = read_flags(*command, java);
  invocation.flags = line.options;
  read_parameters(*command, parser, invocation);
  load_plugins(parser, invocation);
  Output output{invocation.text("--json")};
  try {
    return command->run(invocation, output);
  } catch (const detail::RefusedOption& refusal) {
    throw line.locate(refusal);
  }
}

/// The words in which typography is a slip: all but the names of files that exist.
std::vector<std::string> words_with_typography(std::span<const std::string> words) {
  std::vector<std::string> found;
  for (const std::string& word : words) {
    std::error_code ignored;
    if (!detail::advise_on_typography(word).empty() && !std::filesystem::exists(word, ignored))
      found.push_back(word);
  }
  return found;
}

}  // namespace

ExitStatus dispatch(std::span<const Command> commands, const Registry& registry, const Launch& launch) {
  std::vector<std::string> words{launch.command_line.begin() + 1, launch.command_line.end()};
  const std::vector<std::string> program = take_program_line(commands, words);
  const std::vector<std::string> suspects = words_with_typography(words);
  for (const std::string& word : suspects) detail::refuse_pasted(word);
  try {
    return parse_and_run(commands, words, {.registry = registry, .launch = launch, .command = program});
  } catch (const ConfigError& error) {
    const std::string_view refusal = error.what();
    for (const std::string& word : suspects) {
      if (refusal.find(word.substr(word.find('=') + 1)) != refusal.npos)
        throw ConfigError{detail::explain_typography(refusal, word)};
    }
    throw;
  }
}

}  // namespace gclab::bench
