// A child process that runs beside this one, through no shell.
//
// Invariant: it dies with the thread that started it, however that ends. Nothing here has a name in the file
// system, so a killed gclab leaves nothing behind.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <sys/types.h>

namespace gclab::bench::jvm {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

struct Pipe {
  /// Throws std::system_error.
  Pipe();
  File reader;
  File writer;
};

/// The name under which a child that has inherited the file opens it.
std::string inherited_name(std::FILE* file);

struct Exit {
  int status = 0;  ///< 127 if it could not be started.
  int signal = 0;  ///< That ended it, if any did.

  bool succeeded() const { return status == 0 && signal == 0; }
  std::string description() const;
};

/// It gets none of the variables through which an environment slips options to a JVM.
class Child {
 public:
  /// Throws std::system_error.
  Child(std::vector<std::string> command, std::FILE* output, std::FILE* errors,
        const std::vector<std::FILE*>& inherited = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills it, unless it was waited for.
  ~Child();

  pid_t id() const { return id_; }
  /// Call it once.
  Exit wait();

 private:
  pid_t id_;
};

struct Transcript {
  Exit exit;
  std::vector<std::string> lines;  ///< Of its output and its errors, without the empty ones.
};

/// Runs the command to its end.
Transcript transcript_of(const std::vector<std::string>& command);

/// Without its line feed. False at the end of the file.
bool read_line(std::FILE* file, std::string& line);

}  // namespace gclab::bench::jvm
