#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/bench/cli/output.hpp>
#include <gclab/core/detail/draft_file.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSchema = 1;

[[noreturn]] void fail_to_write(std::string_view name) {
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot write {}", name)};
}

void write(std::FILE* file, std::string_view name, std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
  if (!written && errno != EPIPE) fail_to_write(name);
}

bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat output {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

/// A descriptor's name may lead to a regular file, but its owner would not see a replacement.
bool is_replaceable(const std::string& path) {
  if (path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/")) return false;
  std::error_code reported_on_opening;
  const fs::file_type type = fs::status(path, reported_on_opening).type();
  return type == fs::file_type::regular || type == fs::file_type::not_found;
}

/// Devices and pipes can be shared.
bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code reported_on_opening;
  if (fs::exists(one, reported_on_opening)) {
    return fs::is_regular_file(one, reported_on_opening) && fs::equivalent(one, other, reported_on_opening);
  }
  return fs::weakly_canonical(fs::absolute(one), reported_on_opening) ==
         fs::weakly_canonical(fs::absolute(other), reported_on_opening);
}

std::string text_of(Json document) {
  Json versioned{{"schema", kSchema}};
  for (const auto& field : document.items()) versioned[field.key()] = std::move(field.value());
  // Arguments and file names need not be UTF-8.
  return versioned.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Output::Output(const std::optional<std::string>& json_target) : target_{json_target.value_or("")} {
  if (!json_target) return;
  if (target_ == "-" || is_standard_output(target_)) {
    json_on_stdout_ = true;
  } else if (is_replaceable(target_)) {
    const detail::DraftFile trial{target_};
    replaces_ = true;
  } else {
    stream_.reset(std::fopen(target_.c_str(), "a"));
    if (!stream_) fail_to_write(target_);
  }
}

void Output::deliver(Json document, std::string_view text) {
  const std::string json = target_.empty() ? "" : text_of(std::move(document));
  if (stream_) write(stream_.get(), target_, json);
  if (replaces_) {
    detail::DraftFile draft{target_};
    draft.write(json);
    draft.publish();
  }
  write(stdout, "standard output", json_on_stdout_ ? json : text);
}

void keep_apart(const std::vector<FileRole>& files) {
  const auto counts = [](const FileRole& file) {
    return file.path && !file.path->empty() && *file.path != "-" && !file.path->starts_with("/dev/");
  };
  for (auto one = files.begin(); one != files.end(); ++one) {
    for (auto earlier = files.begin(); earlier != one; ++earlier) {
      if (!counts(*one) || !counts(*earlier) || !is_same_file(*one->path, *earlier->path)) continue;
      throw ConfigError{fmt::format("{} is both {} and {}; give each a file of its own", *one->path,
                                    one->role, earlier->role)};
    }
  }
}

void complain(std::string_view message) { std::fputs(fmt::format("gclab: {}\n", message).c_str(), stderr); }

}  // namespace gclab::bench
