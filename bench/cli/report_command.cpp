#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include <gclab/bench/cli/report_command.hpp>
#include <gclab/bench/study/hashes.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::bench {
namespace {

ExitStatus become_report(const Invocation& invocation, Output& /*output*/) {
  // Debian's libraries belong to Debian's Python, which need not be the first on the path.
  const char* const chosen = std::getenv("GCLAB_PYTHON");
  const char* const python = chosen != nullptr && *chosen != 0 ? chosen : "/usr/bin/python3";
  const std::filesystem::path command = study::files_of_this_build().front();
  const std::filesystem::path package = (command.parent_path() / GCLAB_REPORT_FROM_BIN).lexically_normal();
  if (!exists(package))
    throw ConfigError{fmt::format("{} is missing; install gclab again", package.string())};

  execlp(python, python, "-B", package.c_str(), invocation.required("INPUT").c_str(),
         invocation.text("--out").value_or("").c_str(), nullptr);
  throw std::system_error{errno, std::generic_category(),
                          fmt::format("a report needs Python, which GCLAB_PYTHON can name: {}", python)};
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Turn a study, or one run's JSON, into a page with findings and figures",
          .examples = {"gclab report results", "gclab report run.json --out page"},
          .parameters = {{"INPUT", "", R"(The folder of "gclab sweep", or the JSON of "gclab run")"},
                         {"--out", "DIR", "Where to write (default: the study's folder, or RUN-report)"}},
          .writes_json = false,
          .run = become_report};
}

}  // namespace gclab::bench
