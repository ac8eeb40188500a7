#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/jvm/transcript.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench::jvm {
namespace {

/// A JVM runs the first whose flag is on, and whose other flag it has and is off.
constexpr std::array kJvmCollectors{
    JvmCollector{"serial", "UseSerialGC", "", "DefNew", "Tenured"},
    JvmCollector{"parallel-serial-old", "UseParallelGC", "UseParallelOldGC", "PSScavenge", "PSMarkSweep"},
    JvmCollector{"parallel", "UseParallelGC", "", "PSScavenge", "ParallelCompact"},
    JvmCollector{"DefNew+CMS", "UseConcMarkSweepGC", "UseParNewGC", "DefNew", "CMS"},
    JvmCollector{"cms", "UseConcMarkSweepGC", "", "ParNew", "CMS"},
    JvmCollector{"parnew", "UseParNewGC", "", "ParNew", "Tenured"},
    JvmCollector{"g1", "UseG1GC", "", "G1", "G1"},
    JvmCollector{"zgc", "UseZGC", "", "", "", false},
    JvmCollector{"shenandoah", "UseShenandoahGC", "", "", "", false},
    JvmCollector{"epsilon", "UseEpsilonGC", "", "", ""}};

const JvmCollector& collector_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const JvmCollector& collector : kJvmCollectors) {
    if (detail::equal_ignoring_case(name, collector.name)) return collector;
    names.push_back(collector.name);
  }
  throw ConfigError{
      fmt::format(R"(no JVM has a collector "{}"; they have {})", name, fmt::join(names, ", "))};
}

/// Both are empty for an option that sets no flag.
std::pair<std::string, std::string> name_and_value(const std::string& flag) {
  if (flag.starts_with("-XX:+")) return {flag.substr(5), "true"};
  if (flag.starts_with("-XX:-")) return {flag.substr(5), "false"};
  if (const std::size_t equals = flag.find('='); flag.starts_with("-XX:") && equals != flag.npos)
    return {flag.substr(4, equals - 4), flag.substr(equals + 1)};
  if (flag.starts_with("-Xms")) return {"InitialHeapSize", flag.substr(4)};
  if (flag.starts_with("-Xmx")) return {"MaxHeapSize", flag.substr(4)};
  if (flag.starts_with("-Xmn")) return {"MaxNewSize", flag.substr(4)};
  return {};
}

/// Without the lines that every refusal ends with.
std::string refusal_in(const Transcript& transcript) {
  std::vector<std::string> reasons;
  for (const std::string& line : transcript.lines) {
    const bool is_routine = line.starts_with("Error: Could not create") ||
                            line.starts_with("Error: A fatal") || line.starts_with("Error occurred during") ||
                            line.starts_with("[Global flags]");
    if (!is_routine && !line.ends_with('}') && reasons.size() < 4)
      reasons.push_back(line.substr(0, line.find(" Error: Could not create")));
  }
  return reasons.empty() ? transcript.exit.description() : fmt::format("{}", fmt::join(reasons, "; "));
}

}  // namespace

bool switches_collector(const std::string& flag) {
  return (flag.starts_with("-XX:+Use") || flag.starts_with("-XX:-Use")) && flag.ends_with("GC") &&
         !flag.ends_with("SystemGC");
}

Options::Options(const std::vector<std::string>& flags) {
  for (const std::string& flag : flags) {
    const auto [name, value] = name_and_value(flag);
    if (!name.empty()) given[name] = value;
    if (name == "GCCollector") {
      named_collector = &collector_named(value);
    } else if (name == "GCPinPolicy" || name == "BindGCTaskThreadsToCPUs") {
      pinning.push_back(flag);
    } else if (flag.starts_with("-Xloggc:")) {
      log_file = flag.substr(flag.find(':') + 1);
    } else if (flag.starts_with("-Xlog:async")) {
      warnings.push_back(flag + " is left out: it may drop the lines from which pauses are read");
    } else if (name.starts_with("OnError") || name.starts_with("OnOutOfMemoryError")) {
      warnings.push_back(flag + " is left out: it would run a command, and heaps run out here on purpose");
    } else {
      for_the_jvm.push_back(flag);
    }
  }
}

std::vector<std::string> Options::command(const Jdk& jdk) const {
  // gclab's own flags need no unlocking, and both sides of a study take the same line.
  std::vector<std::string> words{jdk.tool("java"), "-XX:+UnlockExperimentalVMOptions",
                                 "-XX:+UnlockDiagnosticVMOptions"};
  words.insert(words.end(), for_the_jvm.begin(), for_the_jvm.end());
  if (named_collector != nullptr) {
    words.push_back(fmt::format("-XX:+{}", named_collector->flag));
    if (!named_collector->unset.empty()) words.push_back(fmt::format("-XX:-{}", named_collector->unset));
  }
  return words;
}

std::vector<std::string> Options::trial_command(const Jdk& jdk) const {
  std::vector<std::string> words = command(jdk);
  for (std::string& word : words) {
    if (word.starts_with("-Xlog:")) word = word.substr(0, word.find(':', sizeof "-Xlog"));
  }
  words.emplace_back("-XX:-AlwaysPreTouch");
  return words;
}

Settings::Settings(const Jdk& jdk, const Options& options) {
  std::vector<std::string> command = options.trial_command(jdk);
  command.insert(command.end(), {"-XX:+PrintFlagsFinal", "-version"});
  const Transcript transcript = transcript_of(command);
  if (!transcript.exit.succeeded())
    throw ConfigError{fmt::format("JDK {} refuses to start: {}", jdk.version, refusal_in(transcript))};

  for (const std::string& line : transcript.lines) {
    std::string type, name, sign, value;
    std::istringstream{line} >> type >> name >> sign >> value;
    if (sign == "=" || sign == ":=") values_[name] = value.starts_with('{') ? "" : value;
    constexpr std::string_view kWarning = " warning: ";
    if (const std::size_t at = line.find(kWarning); at != line.npos)
      warnings_.push_back(line.substr(at + kWarning.size()));
    if (line.find("][warning]") != line.npos) warnings_.push_back(line.substr(line.find("] ") + 2));
  }

  const auto* const chosen = std::ranges::find_if(kJvmCollectors, [&](const JvmCollector& collector) {
    return is_on(collector.flag) && (collector.unset.empty() || text(collector.unset) == "false");
  });
  // On a small machine, JDK 8 falls back on Serial without setting its flag.
  collector_ = chosen != kJvmCollectors.end() ? chosen : kJvmCollectors.data();

  // A JVM that has just lost a collector only warns of its flag.
  for (const JvmCollector& wanted : kJvmCollectors) {
    const auto flag = options.given.find(std::string{wanted.flag});
    const bool is_lost = flag != options.given.end() && flag->second == "true" && !is_on(wanted.flag);
    if (is_lost || (&wanted == options.named_collector && &wanted != collector_)) {
      throw ConfigError{fmt::format("JDK {} would run {}, not {}{}", jdk.version, collector_->name,
                                    is_lost ? wanted.flag : wanted.name,
                                    warnings_.empty() ? "" : ": " + warnings_.front())};
    }
  }
}

std::string Settings::text(std::string_view flag) const {
  const auto found = values_.find(flag);
  return found != values_.end() ? found->second : "";
}

unsigned Settings::workers() const {
  const bool has_none = collector_->name == "serial" || collector_->name == "epsilon";
  return has_none ? 0 : static_cast<unsigned>(number("ParallelGCThreads"));
}

std::uint64_t Settings::number(std::string_view flag) const {
  return std::strtoull(text(flag).c_str(), nullptr, 10);
}

}  // namespace gclab::bench::jvm
