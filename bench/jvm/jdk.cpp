#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>

#include <gclab/bench/jvm/jdk.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/jvm/transcript.hpp>
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/collectors/builtin.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/runtime/workload.hpp>

namespace gclab::bench::jvm {
namespace {

namespace fs = std::filesystem;

/// Of the lines "    NAME = VALUE" that -XshowSettings prints. Empty if it is missing.
std::string property(const Transcript& settings, std::string_view name) {
  const std::string lead = fmt::format("    {} = ", name);
  for (const std::string& line : settings.lines) {
    if (line.starts_with(lead)) return line.substr(lead.size());
  }
  return {};
}

fs::path library_in(const fs::path& folder) {
  for (const char* const variant : {"server", "client", "zero"}) {
    if (fs::path library = folder / variant / "libjvm.so"; exists(library)) return library;
  }
  return {};
}

}  // namespace

Jdk Jdk::at(const std::string& where) {
  const auto refusal = [&](std::string_view why) {
    return ConfigError{fmt::format(R"("{}" {})", where, why)};
  };
  std::error_code ignored;
  const fs::path in_folder = fs::path{where} / "bin/java";
  const std::string java = exists(in_folder, ignored) ? in_folder.string() : where;
  const Transcript settings = transcript_of({java, "-Xmx32m", "-XshowSettings:properties", "-version"});
  if (settings.exit.status == 127)
    throw refusal("is no JDK: name its folder, which has bin/java, or its java");

  Jdk jdk{.home = property(settings, "java.home"),
          .version = property(settings, "java.version"),
          .vm = property(settings, "java.vm.name"),
          .library = library_in(property(settings, "sun.boot.library.path"))};
  if (jdk.home.empty()) {
    throw refusal("does not answer as the java of JDK 8 or later does" +
                  (settings.lines.empty() ? "" : ": " + settings.lines.front()));
  }
  const std::string specification = property(settings, "java.specification.version");
  jdk.feature = std::atoi(specification.c_str() + (specification.starts_with("1.") ? 2 : 0));
  if (jdk.feature < 8) throw refusal(fmt::format("is Java {}; the twins need JDK 8 or later", jdk.version));
  if (jdk.library.empty() || jdk.vm.find("J9") != std::string::npos)
    throw refusal(fmt::format("is {}; only HotSpot's logs can be read", jdk.vm));
  if (jdk.feature == 8 && jdk.home.filename() == "jre") jdk.home = jdk.home.parent_path();
  if (!fs::exists(jdk.tool("javac"), ignored))
    throw refusal(fmt::format("has no {} to compile the twins; install the whole JDK", jdk.tool("javac")));
  return jdk;
}

bool Jdk::knows(const std::string& flag) const {
  const Options options{{flag}};
  if (options.for_the_jvm.empty()) return true;
  // The JVM reads its options in order, and this last one ends it before it makes a heap.
  std::vector<std::string> command = options.trial_command(*this);
  command.emplace_back("-Xinternalversion");
  constexpr std::array kDenials{"Unrecognized", "gnoring option", "only in debug version"};
  return std::ranges::none_of(transcript_of(command).lines, [&](const std::string& line) {
    return std::ranges::any_of(kDenials, [&](const char* words) { return line.find(words) != line.npos; });
  });
}

std::string Jdk::collector_under(const std::vector<std::string>& flags) const {
  return std::string{Settings{*this, Options{flags}}.collector().name};
}

bool has_twin(std::string_view workload) {
  Registry builtin = builtin_collectors();
  add_builtin_workloads(builtin);
  return std::ranges::count(builtin.all<Workload>(), workload, &Registered<Workload>::name) > 0;
}

}  // namespace gclab::bench::jvm
