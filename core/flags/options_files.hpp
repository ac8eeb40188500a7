// From the words of a `java` command, with its options files, to options that each stand alone.
//
// Invariant: expanding the result again changes nothing. No name is checked, since the options may be for a
// real JVM.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::detail {

/// What FlagSet::parse() throws where one argument is at fault.
class GCLAB_API RefusedOption : public ConfigError {
 public:
  RefusedOption(const std::string& refusal, const std::string& option)
      : ConfigError{refusal}, option_{option} {}
  std::string_view option() const { return option_.what(); }

 private:
  std::runtime_error option_;  ///< Not a string, since copying an exception must not throw.
};

struct GCLAB_API OptionLine {
  /// The refusal, behind the file and line of its option if that came from a file.
  RefusedOption locate(const RefusedOption& refusal) const;

  std::vector<std::string> options;
  std::vector<std::string> places;  ///< Of each option, such as "jvm.args:3"; empty if it is in no file.
  std::vector<std::string> notes;   ///< On the words that were dropped.
};

/// Replaces `@file`, `-XX:VMOptionsFile=` and `-XX:Flags=` by their options, finding the files from `folder`.
/// Joins a launcher's option to its value, and gives old spellings as today's. Drops `java`, and the program
/// with the rest of its line or file. Throws ConfigError.
GCLAB_API OptionLine read_options(std::span<const std::string> words,
                                  const std::filesystem::path& folder = {});

/// The options of read_options() alone.
GCLAB_API std::vector<std::string> expand_options(std::span<const std::string> words,
                                                  const std::filesystem::path& folder = {});

}  // namespace gclab::detail
