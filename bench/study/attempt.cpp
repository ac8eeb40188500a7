#include <array>
#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/base/words.hpp>
#include <gclab/bench/study/attempt.hpp>
#include <gclab/bench/study/process.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {
namespace {

/// For a process that did not succeed.
std::pair<Ending, std::string> failure_of(const Ended& ended, const fs::path& output, double timeout) {
  if (ended.timed_out) return {Ending::kTimeout, fmt::format("still running after {} s", timeout)};
  const std::string last_words = last_line(output);
  if (ended.signal != 0) {
    return {Ending::kCrash, fmt::format("signal {} ({}){}{}", ended.signal, strsignal(ended.signal),
                                        last_words.empty() ? "" : " after: ", last_words)};
  }
  if (ended.status == static_cast<int>(ExitStatus::kOutOfMemory))
    return {Ending::kOutOfMemory, "the managed heap ran out of memory"};
  const bool check_failed = ended.status == static_cast<int>(ExitStatus::kCheckFailed);
  return {check_failed ? Ending::kWrongResult : Ending::kCrash,
          fmt::format("exit status {}: {}", ended.status, last_words)};
}

void stop_at_failed_write(const Ended& ended, const fs::path& output) {
  // A log that fails leaves the status of an exhausted heap as it is.
  const bool may_have_failed = ended.status == static_cast<int>(ExitStatus::kBadInput) ||
                               ended.status == static_cast<int>(ExitStatus::kOutOfMemory);
  if (!may_have_failed) return;
  const std::string text = read_text(output);
  const std::size_t start = text.find("cannot write ");
  if (start == std::string::npos) return;
  throw ConfigError{fmt::format("the run in {} {}", output.parent_path().string(),
                                text.substr(start, text.find('\n', start) - start))};
}

/// A result's arrays grow with its collections.
Json read_without_arrays(const fs::path& path) {
  const auto keeps = [](int /*depth*/, Json::parse_event_t event, const Json& /*parsed*/) {
    return event != Json::parse_event_t::array_start;
  };
  return Json::parse(std::ifstream{path, std::ios::binary}, keeps, /*allow_exceptions=*/false);
}

}  // namespace

std::string_view name_of(Ending ending) {
  return std::array{"ok", "out_of_memory", "timeout", "crash", "wrong_result"}.at(
      static_cast<std::size_t>(ending));
}

Attempt attempt(const std::vector<std::string>& arguments, const fs::path& folder, double timeout,
                const std::optional<std::string>& expected, const std::optional<std::string>& other_gclab) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  Attempt done{{other_gclab.value_or(files_of_this_build().front())}};
  append(done.command, arguments);
  add_options(done.command, {"--json", folder / "result.json"});

  const Ended ended = run_process(done.command, folder / "output.txt", timeout);
  done.seconds = ended.seconds;
  if (!ended.succeeded()) {
    stop_at_failed_write(ended, folder / "output.txt");
    std::tie(done.ending, done.detail) = failure_of(ended, folder / "output.txt", timeout);
    return done;
  }
  Json result = read_without_arrays(folder / "result.json");
  if (!result.is_object()) {
    done.ending = Ending::kCrash;
    done.detail = "it exited without a result";
    return done;
  }
  if (result["checksum"].is_string()) done.checksum = result["checksum"];
  if (result["wall_seconds"].is_number()) done.wall_seconds = result["wall_seconds"];
  done.is_prediction = result["prediction"] == true;
  if (expected && done.checksum != expected) {
    done.ending = Ending::kWrongResult;
    done.detail = fmt::format("the checksum is {}, not {}", done.checksum.value_or("missing"), *expected);
  }
  return done;
}

}  // namespace gclab::bench::study
