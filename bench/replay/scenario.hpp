// An allocation scenario (docs/reference/workloads.md): what the parser makes and the interpreter runs.
//
// Invariant: every root or label of a statement is an index into `names` or `labels`. A statement takes 24
// bytes and a name 16, since a file may hold one in every 3 or 4 of its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/errors.hpp>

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
  static constexpr std::uint32_t kMaxLine = (1U << 24) - 1;  ///< More than the longest file has.

  Verb verb : 7 = Verb::kGc;
  bool permanent : 1 = false;
  std::uint32_t line : 24 = 0;
  std::uint32_t root = 0;  ///< NAME or REF.
  /// FROM, TO, TARGET or LABEL. For a repeat, how many of the statements after it are its body.
  std::uint32_t other = 0;
  std::uint32_t size = 0;   ///< SIZE or EACH.
  std::uint64_t count = 0;  ///< COUNT, INDEX, K or TOTAL.
};

struct Scenario {
  std::string path;
  std::unique_ptr<const std::string> text;  ///< Which the names and labels point into.
  std::vector<std::string> flags;
  std::size_t flags_line = 0;            ///< Zero if there is none.
  std::vector<std::string> flags_notes;  ///< On the words of that line that were dropped.
  std::vector<std::string_view> names;
  std::vector<std::string_view> labels;
  std::vector<Statement> statements;

  /// The permanent statements that it opens with, whose objects a shared archive holds.
  std::span<const Statement> start_up() const {
    return {statements.begin(),
            std::ranges::find_if(statements, [](const Statement& one) { return !one.permanent; })};
  }

  ConfigError error_at(std::size_t line, std::string_view cause) const {
    return ConfigError{path + ':' + std::to_string(line) + ": " + std::string{cause}};
  }
};

/// Refuses all that can be refused without running it, with an error that names the file, the line and the
/// cause.
Scenario read_scenario(const std::string& path);

/// The same for a file that has been read.
Scenario parse_scenario(std::string source, const std::string& path);

/// For a message, which a stray file's first word should neither flood nor fill with control characters.
std::string shown(std::string_view word);

}  // namespace gclab::bench::replay
