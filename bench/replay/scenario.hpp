// An allocation scenario, as docs/scenarios.md defines it: what the parser makes and the interpreter runs.
//
// Invariant: every root of a statement is an index into `names`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/errors.hpp>

namespace gclab::bench::replay {

/// Shared archives hold these numbers, so add only at the end.
enum class Verb : std::uint8_t {
  kAlloc,
  kDrop,
  kGarbage,
  kRefs,
  kFill,
  kList,
  kThin,
  kSet,
  kGet,
  kSoft,
  kWeak,
  kPhantom,
  kProbe,
  kGc,
  kRepeat,
};

struct Statement {
  Verb verb = Verb::kGc;
  std::size_t line = 0;
  std::size_t root = 0;   ///< NAME or REF.
  std::size_t other = 0;  ///< FROM, TO or TARGET.
  std::size_t count = 0;  ///< COUNT, INDEX, K or TOTAL.
  std::size_t size = 0;   ///< SIZE or EACH.
  bool permanent = false;
  std::string label;
  std::vector<Statement> body;
};

struct Scenario {
  std::string path;
  std::vector<std::string> flags;
  std::size_t flags_line = 0;  ///< Zero if there is none.
  std::vector<std::string> names;
  std::vector<Statement> statements;

  /// The permanent statements that it opens with, whose objects a shared archive holds.
  std::span<const Statement> start_up() const {
    return {statements.begin(), std::ranges::find(statements, false, &Statement::permanent)};
  }

  ConfigError error_at(std::size_t line, std::string_view cause) const {
    return ConfigError{path + ':' + std::to_string(line) + ": " + std::string{cause}};
  }
};

}  // namespace gclab::bench::replay
