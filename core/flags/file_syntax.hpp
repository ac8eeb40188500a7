// How the text of an options file falls into words. White space parts them, and either kind of quote keeps
// it:
//
//   | File              | A comment starts | An open quote ends | A backslash in quotes              |
//   | @file             | anywhere         | with its line      | escapes, or joins the next line on |
//   | -XX:VMOptionsFile | between words    | nowhere: an error  | is itself                          |
//   | -XX:Flags         | between words    | with its line      | is itself                          |
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

enum class FileSyntax { kArguments, kVmOptions, kFlags };

struct FileWord {
  std::string text;
  std::size_t line;  ///< Where it starts.
};

/// Adds to `notes` for a word that is lost. Throws ConfigError, which names `file`.
GCLAB_API std::vector<FileWord> split_options_file(std::string_view text, FileSyntax syntax,
                                                   std::string_view file, std::vector<std::string>& notes);

}  // namespace gclab::detail
