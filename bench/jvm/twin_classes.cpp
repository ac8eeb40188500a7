#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/jvm/transcript.hpp>
#include <gclab/bench/jvm/twin_classes.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::jvm {
namespace {

std::vector<std::string> twin_sources() {
  const fs::path folder = beside_the_command(GCLAB_TWINS_FROM_BIN);
  if (!exists(folder)) throw ConfigError{fmt::format("{} is missing; install gclab again", folder.string())};
  std::vector<std::string> sources;
  for (const fs::directory_entry& file : fs::directory_iterator{folder}) {
    if (file.path().extension() == ".java") sources.push_back(file.path());
  }
  std::ranges::sort(sources);
  return sources;
}

/// A class path cannot name a folder that has a colon.
bool suits_a_class_path(const fs::path& folder) {
  return folder.is_absolute() && folder.native().find(':') == std::string::npos;
}

fs::path temporary_cache() {
  const char* const chosen = std::getenv("TMPDIR");
  const fs::path folder = chosen != nullptr && suits_a_class_path(chosen) ? chosen : "/tmp";
  return folder / fmt::format("gclab-cache-{}", geteuid());
}

/// What is found in a cache gets run, and under /tmp or a shared home anyone may have made it.
bool is_own_folder(const fs::path& folder) {
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool holds_classes(const fs::path& folder, const std::vector<std::string>& sources) {
  return is_own_folder(folder) && std::ranges::all_of(sources, [&](const fs::path& source) {
           return access((folder / source.filename()).replace_extension(".class").c_str(), R_OK) == 0;
         });
}

/// False if the cache is not the user's own, or cannot be written.
bool provide(const fs::path& classes, const Jdk& jdk, const std::vector<std::string>& sources) {
  const fs::path cache = classes.parent_path();
  std::error_code ignored;
  create_directories(cache.parent_path(), ignored);
  mkdir(cache.c_str(), S_IRWXU);
  if (!is_own_folder(cache)) return false;
  if (holds_classes(classes, sources)) return true;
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
  if (transcript.exit.succeeded()) {
    fs::rename(draft, classes, ignored);     // Another process may be first.
    if (!holds_classes(classes, sources)) {  // A spoilt folder is in the way.
      permissions(classes, fs::perms::owner_all, fs::perm_options::add | fs::perm_options::nofollow, ignored);
      remove_all(classes, ignored);
      fs::rename(draft, classes, ignored);
    }
  }
  fs::remove_all(draft, ignored);
  if (transcript.exit.succeeded()) return holds_classes(classes, sources);
  throw ConfigError{fmt::format("{} did not compile the twins into {} ({})\n{}", command[0], classes.string(),
                                transcript.exit.description(), fmt::join(transcript.lines, "\n"))};
}

}  // namespace

fs::path twin_classes(const Jdk& jdk) {
  const std::vector<std::string> sources = twin_sources();
  std::string identity = jdk.home.string() + jdk.version;
  for (const std::string& source : sources) identity += read_text(source);
  const std::string name = fmt::format("twins-{}-{}", jdk.feature, hash_of_text(identity));

  const fs::path users = cache_folder();
  const fs::path temporary = temporary_cache();
  for (const fs::path& cache : {users, temporary}) {
    if (suits_a_class_path(cache) && provide(cache / name, jdk, sources)) return cache / name;
  }
  throw ConfigError{
      fmt::format("the twins' classes need a folder that you alone can write, and neither {} nor {} is one; "
                  "set XDG_CACHE_HOME",
                  users.string(), temporary.string())};
}

}  // namespace gclab::bench::jvm
