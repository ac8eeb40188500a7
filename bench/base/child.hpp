// A child process that runs beside this one, through no shell.
//
// Invariant: it dies with the thread that started it, however that ends. Nothing here has a name in the file
// system, so a killed gclab leaves nothing behind.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <sys/resource.h>
#include <sys/types.h>

#include <gclab/bench/base/open_file.hpp>

namespace gclab::bench {

struct Pipe {
  /// Throws std::system_error.
  Pipe();
  File reader;
  File writer;
};

/// The name under which a child that has inherited the file opens it.
std::string inherited_name(std::FILE* file);

/// Without its line feed. False at the end of the file.
bool read_line(std::FILE* file, std::string& line);

struct Exit {
  int status = 0;  ///< 127 if it could not be started.
  int signal = 0;  ///< That ended it, if any did.
  rusage usage{};  ///< With that of the children that it waited for.

  bool succeeded() const { return status == 0 && signal == 0; }
  std::string description() const;
};

/// Whatever is left out is as this process has it.
struct Surroundings {
  std::FILE* input = nullptr;
  std::FILE* output = nullptr;
  std::FILE* errors = nullptr;
  std::vector<std::FILE*> inherited{};
  /// Which entries of the environment, each NAME=VALUE, the child does not get.
  bool (*withheld)(std::string_view) = nullptr;
  std::filesystem::path folder{};
  double timeout_seconds = 0;  ///< After which SIGALRM ends it. 0 is never.
};

/// It starts with no signal blocked, and ignores none that gclab ignores for its own sake.
class Child {
 public:
  /// Throws std::system_error.
  explicit Child(std::vector<std::string> command, const Surroundings& surroundings = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills it, unless it was waited for.
  ~Child();

  pid_t id() const { return id_; }
  /// Whether wait() would return at once.
  bool has_ended() const;
  /// Call it once.
  Exit wait();

 private:
  pid_t id_;
};

}  // namespace gclab::bench
