// `gclab flags`: lists the flags from their declarations, for people, scripts and the manual.
#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {
namespace {

constexpr std::size_t kLineWidth = 100;

/// A group as listings show it: without flags that another group has taken over or the dialect lacks.
struct Section {
  const FlagGroup* group;
  std::vector<const FlagSpelling*> spellings;
  std::vector<const FlagBase*> flags;
};

/// Honoured groups come first. Without a dialect, the flags of both are listed.
std::vector<Section> sections_of(const FlagSet& flags, std::optional<Dialect> dialect) {
  const auto exists = [&](const FlagScope& scope) { return !dialect || scope.exists_in(*dialect); };
  std::vector<Section> sections;
  for (const FlagGroup* group : flags.groups()) {
    Section section{group};
    for (const FlagSpelling* spelling : group->spellings()) {
      if (exists(spelling->scope()) && !spelling->help().empty()) section.spellings.push_back(spelling);
    }
    for (const FlagBase* flag : group->flags()) {
      if (exists(flag->scope()) && (group->honoured() || flags.find(flag->name()) == flag))
        section.flags.push_back(flag);
    }
    if (!section.spellings.empty() || !section.flags.empty()) sections.push_back(std::move(section));
  }
  std::stable_partition(sections.begin(), sections.end(),
                        [](const Section& section) { return section.group->honoured(); });
  return sections;
}

std::string remarks_on(const FlagBase& flag) {
  std::vector<std::string> remarks;
  if (!flag.limits_text().empty()) remarks.push_back(flag.limits_text());
  if (const auto dialect = flag.scope().only_in) remarks.push_back(fmt::format("{} only", name_of(*dialect)));
  if (flag.scope().experimental) remarks.emplace_back("experimental");
  return remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, "; "));
}

std::vector<std::string> names_in(const Section& section, std::string_view quote) {
  std::vector<std::string> names;
  for (const auto* spelling : section.spellings)
    names.push_back(fmt::format("{0}{1}{0}", quote, spelling->syntax()));
  for (const auto* flag : section.flags) {
    names.push_back(fmt::format("{0}{1}{0}{2}", quote, flag->name(), remarks_on(*flag)));
  }
  return names;
}

std::string wrapped(const std::vector<std::string>& words) {
  std::string text;
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty() && line.size() + word.size() > kLineWidth) text += std::exchange(line, "") + '\n';
    line += "  " + word;
  }
  return text + line + '\n';
}

std::string text_of(const std::vector<Section>& sections) {
  constexpr std::string_view kRow = "  {:<34} {:<20} {:<8} {}\n";
  std::string text = fmt::format(kRow, "flag", "value", "origin", "meaning");
  for (const Section& section : sections) {
    const FlagGroup& group = *section.group;
    if (!group.honoured()) {
      text += fmt::format("\n{} (no effect: {})\n{}", group.title(), group.no_effect_reason(),
                          wrapped(names_in(section, "")));
      continue;
    }
    text += fmt::format("\n{}\n", group.title());
    for (const auto* spelling : section.spellings)
      text += fmt::format(kRow, spelling->syntax(), "", "", spelling->help());
    for (const FlagBase* flag : section.flags) {
      text += fmt::format(kRow, flag->name(), flag->value_text(), name_of(flag->origin()),
                          flag->help() + remarks_on(*flag));
    }
  }
  return text;
}

constexpr std::string_view kManualOpening = R"(# Flags

<!-- Made from the declarations: gclab flags --markdown > docs/reference/flags.md -->

Write `-XX:+Name` or `-XX:-Name` for a `bool`, and `-XX:Name=value` for the rest. A whole number may end in
`k`, `m`, `g` or `t`. The last setting wins. `gclab flags -Xmx1g` shows every flag's final value, and
[heap.md](heap.md#sizing) has the rules that derive them. [Pasted lines](commands.md#pasted-lines) covers options
files, the launcher's options and old spellings.
)";

std::string markdown_of(const std::vector<Section>& sections) {
  std::string honoured;
  std::string inert;
  for (const Section& section : sections) {
    const FlagGroup& group = *section.group;
    if (!group.honoured()) {
      inert += fmt::format("| {} | {} | {} |\n", group.title(), fmt::join(names_in(section, "`"), ", "),
                           group.no_effect_reason());
      continue;
    }
    honoured += fmt::format("\n## {}\n\n| Flag | Type | Default | Meaning |\n| --- | --- | --- | --- |\n",
                            group.title());
    for (const FlagSpelling* spelling : section.spellings) {
      honoured += fmt::format("| `{}` | | | {} |\n", spelling->syntax(), spelling->help());
    }
    for (const FlagBase* flag : section.flags) {
      honoured += fmt::format("| `{}` | {} | {} | {}{} |\n", flag->name(), flag->type(), flag->default_text(),
                              flag->help(), remarks_on(*flag));
    }
  }
  return fmt::format(
      "{}{}\n## Accepted without effect\n\nThese are checked for their type, and each use earns a note. "
      "So does any\nother `-XX:` flag of JDK 8 to 25, or under `jdk7` of JDK 7.\n\n"
      "| Group | Flags | Why |\n| --- | --- | --- |\n{}",
      kManualOpening, honoured, inert);
}

Json document_of(const std::vector<Section>& sections) {
  Json flags = Json::array();
  Json spellings = Json::array();
  for (const Section& section : sections) {
    const FlagGroup& group = *section.group;
    for (const FlagSpelling* spelling : section.spellings) {
      spellings.push_back({{"syntax", spelling->syntax()},
                           {"group", group.title()},
                           {"honoured", group.honoured()},
                           {"help", spelling->help()}});
    }
    for (const FlagBase* flag : section.flags) {
      // The text of every type but a string is valid JSON.
      const auto typed = [&](const std::string& text) {
        return flag->type() == "string" ? Json(text) : Json::parse(text);
      };
      flags.push_back(
          {{"name", flag->name()},
           {"group", group.title()},
           {"honoured", group.honoured()},
           {"type", flag->type()},
           {"default", typed(flag->default_text())},
           {"value", typed(flag->value_text())},
           {"origin", name_of(flag->origin())},
           {"help", group.honoured() ? flag->help() + remarks_on(*flag) : group.no_effect_reason()}});
    }
  }
  return {{"flags", flags}, {"spellings", spellings}};
}

ExitStatus list_flags(const Invocation& invocation, Output& output) {
  FlagSet flags = invocation.parsed_flags();
  for (const std::string& warning : invocation.registry.size(flags).warnings) complain("warning: " + warning);

  const std::vector<Section> sections = sections_of(flags, invocation.dialect);
  output.deliver(document_of(sections),
                 invocation.text("--markdown") ? markdown_of(sections_of(flags, {})) : text_of(sections));
  return ExitStatus::kSuccess;
}

}  // namespace

Command flags_command() {
  return {.name = "flags",
          .summary = "List the flags, with their final values",
          .examples = {"gclab flags", "gclab flags --collector cms -Xmx1g --json -"},
          .parameters = {{"--markdown", "", "Print the manual's page of flags instead"}},
          .takes_heap_flags = true,
          .run = list_flags};
}

}  // namespace gclab::bench
