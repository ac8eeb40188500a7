#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/bench/cli/file_roles.hpp>
#include <gclab/bench/cli/output.hpp>
#include <gclab/core/detail/draft_file.hpp>
#include <gclab/core/detail/writable.hpp>

namespace gclab::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSchema = 1;

[[noreturn]] void fail_to_write(std::string_view name) {
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot write {}", name)};
}

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat output {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

/// A descriptor's name may lead to a regular file, but its owner would not see a replacement.
bool is_replaceable(const std::string& path) {
  if (names_a_descriptor(path)) return false;
  std::error_code reported_on_opening;
  const fs::file_type type = fs::status(path, reported_on_opening).type();
  return type == fs::file_type::regular || type == fs::file_type::not_found;
}

}  // namespace

std::string document_text(Json document) {
  Json versioned{{"schema", kSchema}};
  for (const auto& field : document.items()) versioned[field.key()] = std::move(field.value());
  // Arguments and file names need not be UTF-8.
  return versioned.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void replace_file(const std::string& path, std::string_view text) {
  detail::DraftFile draft{path};
  draft.write(text);
  draft.publish();
}

void print(std::string_view text) {
  if (!write_all(stdout, text) && errno != EPIPE) fail_to_write("standard output");
}

void deliver_both(FunctionRef<void()> first, FunctionRef<void()> second) {
  try {
    first();
  } catch (const std::system_error&) {
    try {
      second();
    } catch (const std::system_error& error) {
      complain(error.what());
    }
    throw;
  }
  second();
}

Output::Output(const std::optional<std::string>& json_target) : target_{json_target.value_or("")} {
  if (!detail::is_writable(STDOUT_FILENO)) fail_to_write("standard output");
  if (!json_target) return;
  if (target_ == "-" || is_standard_output(target_)) {
    json_on_stdout_ = true;
  } else if (is_replaceable(target_)) {
    const detail::DraftFile trial{target_};
    replaces_ = true;
  } else {
    stream_.reset(std::fopen(target_.c_str(), "ae"));
    if (!stream_ || !detail::is_writable(fileno(stream_.get()))) fail_to_write(target_);
  }
}

void Output::deliver(Json document, std::string_view text) {
  const std::string json = target_.empty() ? "" : document_text(std::move(document));
  const auto store = [&] {
    if (stream_ && !write_all(stream_.get(), json)) fail_to_write(target_);
    if (replaces_) replace_file(target_, json);
  };
  deliver_both(store, [&] { print(json_on_stdout_ ? json : text); });
}

void complain(std::string_view message) { std::fputs(fmt::format("gclab: {}\n", message).c_str(), stderr); }

}  // namespace gclab::bench
