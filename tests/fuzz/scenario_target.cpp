// A scenario is parsed, and then run on a small verified heap. Its own flags are left to their target.
#include <algorithm>

#include <gclab/bench/replay/interpreter.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {
namespace {

using bench::replay::Statement;
using bench::replay::Verb;

/// A sound scenario may run for ever. This leaves each statement little to do, and few times.
void shorten(std::vector<Statement>& statements) {
  std::size_t left_in_repeat = 0;
  for (Statement& statement : statements) {
    const bool is_nested = left_in_repeat > 0;
    if (is_nested) --left_in_repeat;
    if (statement.verb == Verb::kGarbage)
      statement.count = std::min(statement.count, std::uint64_t{statement.size} * 8);
    if (statement.verb == Verb::kList || statement.verb == Verb::kRefs) statement.count %= 100;
    if (statement.verb != Verb::kRepeat) continue;
    statement.count = std::min<std::uint64_t>(statement.count, is_nested ? 1 : 2);
    if (!is_nested) left_in_repeat = statement.other;
  }
}

}  // namespace

bool try_scenario(std::string_view input) {
  if (may_name_options_file(input)) return false;
  try {
    bench::replay::Scenario scenario = bench::replay::parse_scenario(std::string{input}, "input");
    shorten(scenario.statements);
    Heap heap{collectors(),
              {.flags = split_flags(kVerifiedSerial + "-Xms4m -Xmx4m -Xmn2m"),
               .dialect = input.size() % 2 == 0 ? Dialect::kJdk8 : Dialect::kJdk7,
               .archive_identity = archive_identity(scenario)}};
    run_scenario(heap, scenario);
    return true;
  } catch (const ConfigError& error) {
    GCLAB_CHECK(std::string_view{error.what()}.starts_with("input:"), "a refusal names no place");
    return false;
  }
}

}  // namespace gclab::fuzz
