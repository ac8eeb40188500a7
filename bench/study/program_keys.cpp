#include <fmt/format.h>

#include <gclab/bench/study/program_keys.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/launcher.hpp>

namespace gclab::bench::study {
namespace {

/// A list has a word in each element, which may be empty. A string is split as a line of flags is.
Words words_of(const toml::node& node, const Item& place) {
  if (!node.is_array()) {
    const Item line = scalar_of(node, "command");
    return checked_at(place, [&] { return split_flags(line.text); });
  }
  Words words;
  for (const toml::node& word : *node.as_array())
    words.push_back(word.value<std::string>() == "" ? "" : scalar_of(word, "command").text);
  return words;
}

}  // namespace

std::optional<Program> program_in(const toml::table& table, const Item& name) {
  const std::optional<Item> directory = scalar_in(table, "directory");
  const toml::node* const command = table.get("command");
  if (command == nullptr) {
    if (directory) directory->refuse(R"("directory" is where a "command" runs, and there is none)");
    return std::nullopt;
  }
  const Item place = item_at(command->source(), "command", "");
  Program program{words_of(*command, place), directory.value_or(Item{".", "", name.folder}).as_path()};
  if (program.command.empty() || !detail::is_java_command(program.command.front()))
    place.refuse(R"(a command must start with "java", as in ["java", "-jar", "app.jar"])");
  return program;
}

void make_absolute(toml::table& tables, const WorkloadTable& own) {
  toml::table table = *tables[own.name.text].as_table();
  if (own.program) table.insert_or_assign("directory", own.program->directory);
  tables.erase(own.name.text);
  if (!tables.insert(own.name.as_path(), std::move(table)).second)
    own.name.refuse(fmt::format(R"([workload."{}"] is there twice)", own.name.text));
}

}  // namespace gclab::bench::study
