#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/bench/jvm/child.hpp>
#include <gclab/bench/jvm/twin_classes.hpp>
#include <gclab/bench/study/files.hpp>
#include <gclab/bench/study/hashes.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::jvm {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> twin_sources() {
  const fs::path command = study::files_of_this_build().front();
  const fs::path folder = (command.parent_path() / GCLAB_TWINS_FROM_BIN).lexically_normal();
  if (!exists(folder)) throw ConfigError{fmt::format("{} is missing; install gclab again", folder.string())};
  std::vector<std::string> sources;
  for (const fs::directory_entry& file : fs::directory_iterator{folder}) {
    if (file.path().extension() == ".java") sources.push_back(file.path());
  }
  std::ranges::sort(sources);
  return sources;
}

fs::path absolute_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value == '/' ? value : "";
}

/// A class path cannot name a folder that has a colon.
bool can_serve(const fs::path& cache) {
  return cache.is_absolute() && cache.string().find(':') == std::string::npos;
}

fs::path users_cache() {
  const fs::path chosen = absolute_variable("XDG_CACHE_HOME");
  return (chosen.empty() ? absolute_variable("HOME") / ".cache" : chosen) / "gclab";
}

/// Anyone may make a folder of that name, and what is found in it gets run.
fs::path temporary_cache() {
  const fs::path chosen = absolute_variable("TMPDIR");
  fs::path cache = (can_serve(chosen) ? chosen : "/tmp") / fmt::format("gclab-cache-{}", geteuid());
  mkdir(cache.c_str(), S_IRWXU);
  struct stat status {};
  if (lstat(cache.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0)
    return cache;
  throw ConfigError{fmt::format(
      "the twins' classes need a folder of your own, and {} is none; set XDG_CACHE_HOME", cache.string())};
}

/// False if the cache cannot be written.
bool provide(const fs::path& classes, const Jdk& jdk, const std::vector<std::string>& sources) {
  std::error_code ignored;
  if (exists(classes, ignored)) return true;
  create_directories(classes.parent_path(), ignored);
  std::string draft = classes.string() + ".XXXXXX";
  if (mkdtemp(draft.data()) == nullptr) return false;

  std::vector<std::string> command{jdk.tool("javac"),
                                   "-J-XX:TieredStopAtLevel=1",
                                   "-J-XX:+UseSerialGC",
                                   "-encoding",
                                   "UTF-8",
                                   "-cp",
                                   draft,
                                   "-d",
                                   draft};
  command.insert(command.end(), sources.begin(), sources.end());
  const Transcript transcript = transcript_of(command);
  if (transcript.exit.succeeded()) fs::rename(draft, classes, ignored);  // Another process may be first.
  fs::remove_all(draft, ignored);
  if (exists(classes, ignored)) return true;
  throw ConfigError{fmt::format("{} did not compile the twins into {} ({})\n{}", command[0], classes.string(),
                                transcript.exit.description(), fmt::join(transcript.lines, "\n"))};
}

}  // namespace

fs::path twin_classes(const Jdk& jdk) {
  const std::vector<std::string> sources = twin_sources();
  std::string identity = jdk.home.string() + jdk.version;
  for (const std::string& source : sources) identity += study::read_text(source);
  const std::string name = fmt::format("twins-{}-{}", jdk.feature, study::hash_of_text(identity));

  if (const fs::path cache = users_cache(); can_serve(cache) && provide(cache / name, jdk, sources))
    return cache / name;
  fs::path classes = temporary_cache() / name;
  if (provide(classes, jdk, sources)) return classes;
  throw ConfigError{fmt::format("cannot write {}; set XDG_CACHE_HOME", classes.string())};
}

}  // namespace gclab::bench::jvm
