// `gclab record`: runs a Java program, and records its heap's history for `gclab run`.
#include <filesystem>

#include <fmt/format.h>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/size_text.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/recording/script/recorder.hpp>

namespace gclab::bench {
namespace {

std::filesystem::path find_agent() {
  std::filesystem::path agent = beside_the_command(GCLAB_AGENT_FROM_BIN);
  if (!exists(agent)) {
    throw ConfigError{fmt::format(
        "{} is missing: gclab was built without a JDK; install one, or set JAVA_HOME, and configure it again",
        agent.string())};
  }
  // The JVM takes the first one for the start of the agent's options.
  if (agent.string().find('=') != std::string::npos)
    throw ConfigError{
        fmt::format(R"(a JVM cannot load {}, whose path has a "="; move gclab)", agent.string())};
  return agent;
}

std::optional<Bytes> chosen_resolution(const Invocation& invocation) {
  const std::optional<std::string> text = invocation.text("--resolution");
  if (!text) return std::nullopt;
  const Bytes resolution{parse_size(*text).value_or(0)};
  if (resolution < 16_KiB || resolution > 1_GiB)
    throw ConfigError{fmt::format(R"(--resolution takes a size from 16k to 1g, not "{}")", *text)};
  return resolution;
}

ExitStatus record(const Invocation& invocation, Output& /*output*/) {
  const std::optional<std::string> out = invocation.text("--out");
  if (!out || !names_a_recording(*out)) throw ConfigError{"--out needs a file whose name ends in .gcr"};
  if (invocation.command.empty() || std::filesystem::path{invocation.command[0]}.filename() != "java") {
    throw ConfigError{
        R"(end the line with "-- java ARGS...", as a script that starts the program would call it; )"
        R"(javac is "java -m jdk.compiler")"};
  }
  const auto [status, is_written] =
      recording::record({invocation.command, find_agent(), *out, chosen_resolution(invocation)}, &complain);
  return status == 0 && !is_written ? ExitStatus::kBadInput : ExitStatus{status};
}

}  // namespace

Command record_command() {
  return {.name = "record",
          .summary = "Run a Java program, and record its heap's history for any collector to replay",
          .examples = {"gclab record --out app.gcr -- java -jar app.jar",
                       "gclab run app.gcr --collector g1 -Xmx256m"},
          .parameters = {{"--out", "FILE.gcr", "Where the recording goes; it must not exist"},
                         {"--resolution", "SIZE",
                          "Allocation between two snapshots, from 16k to 1g (default: what is affordable)"}},
          .takes_command = true,
          .writes_json = false,
          .run = record};
}

}  // namespace gclab::bench
