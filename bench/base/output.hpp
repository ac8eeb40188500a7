// Where a command's result goes: text to standard output, and JSON to where --json says.
//
// Invariant: a regular file holds either its earlier content or a whole document, whenever gclab stops.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/base/open_file.hpp>
#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench {

class Output {
 public:
  /// Throws if the JSON or standard output could not be written, so that no run is wasted.
  explicit Output(const std::optional<std::string>& json_target);

  /// For GC logs: standard output, unless the JSON has that to itself.
  std::FILE* log() const { return json_on_stdout_ ? stderr : stdout; }

  /// Of the JSON, if that goes to a regular file.
  std::optional<std::filesystem::path> folder() const;

  /// Adds "schema" and the arrays to the document. Throws if a write fails, but only after it has tried the
  /// other.
  void deliver(Json document, std::string_view text, std::span<const LongArray> arrays = {});

 private:
  std::string target_;  ///< As the user spelled it; empty without --json.
  bool json_on_stdout_ = false;
  File stream_;            ///< A pipe or device, which is written in place.
  bool replaces_ = false;  ///< Otherwise a file, which is replaced whole.
};

/// With "schema".
std::string document_text(Json document);

/// Whole or not at all. Throws if it cannot.
void replace_file(const std::string& path, std::string_view text);

/// On standard output. Throws if that fails, unless its reader has merely left.
void print(std::string_view text);

/// Calls both even if the first throws, so that one bad output does not cost the other.
void deliver_both(FunctionRef<void()> first, FunctionRef<void()> second);

/// Prints "gclab: MESSAGE" on standard error.
void complain(std::string_view message);

}  // namespace gclab::bench
