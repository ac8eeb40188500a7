// `gclab report`: hands over to the Python package that is installed beside the command.
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/cli/command.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench {
namespace {

struct Python {
  std::filesystem::path program;
  const char* options = "-B";
};

Python choose_python(const std::filesystem::path& link_of_the_build) {
  if (const char* const named = std::getenv("GCLAB_PYTHON"); named != nullptr && *named != 0) return {named};
  // A virtual environment knows itself by its program's path. A module's PYTHONPATH is for another Python.
  if (is_symlink(link_of_the_build) && exists(link_of_the_build))
    return {read_symlink(link_of_the_build), "-BE"};
  // The system's libraries belong to the system's Python, which need not be the first on the path.
  return {"/usr/bin/python3"};
}

ExitStatus become_report(const Invocation& invocation, Output& /*output*/) {
  if (const std::string& input = invocation.required("INPUT");
      names_a_recording(input) && !std::filesystem::is_directory(input))
    throw ConfigError{input + R"( is a recording and no result; "gclab run" with --json makes one)"};
  const std::filesystem::path package = beside_the_command(GCLAB_REPORT_FROM_BIN);
  if (!exists(package))
    throw ConfigError{fmt::format("{} is missing; install gclab again", package.string())};

  const Python chosen = choose_python(package.parent_path() / "python");
  const char* const python = chosen.program.c_str();
  execlp(python, python, chosen.options, package.c_str(), invocation.required("INPUT").c_str(),
         invocation.text("--out").value_or("").c_str(), invocation.text("OTHER").value_or("").c_str(),
         nullptr);
  throw std::system_error{errno, std::generic_category(),
                          fmt::format("a report needs Python, which GCLAB_PYTHON can name: {}", python)};
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Turn a study, or one run's JSON, into a page with findings and figures",
          .examples = {"gclab report results", "gclab report run.json --out page",
                       "gclab report before after --out change"},
          .parameters = {{"INPUT", "", R"(The folder of "gclab sweep", or the JSON of "gclab run")"},
                         {"[OTHER]", "", "A second one, whose cells are compared with their likes in INPUT"},
                         {"--out", "DIR",
                          "Where to write (default: the study's folder, RUN-report or INPUT-vs-OTHER)"}},
          .writes_json = false,
          .run = become_report};
}

}  // namespace gclab::bench
