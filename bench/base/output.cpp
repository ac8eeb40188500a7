#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/base/output.hpp>
#include <gclab/core/os/draft_file.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSchema = 1;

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

/// In pieces of a bounded size. The arrays come last, with an element on each line.
void write_document(Json document, std::span<const LongArray> arrays,
                    FunctionRef<void(std::string_view)> write) {
  constexpr std::size_t kPiece = 1 << 16;
  constexpr std::string_view kEnd = "\n}\n";
  std::string text = document_text(std::move(document));
  text.resize(text.size() - kEnd.size());
  for (const LongArray& array : arrays) {
    text += fmt::format(",\n \"{}\": [", array.key);
    const char* separator = "\n  ";
    array.fill([&](const Json& element) {
      text += std::exchange(separator, ",\n  ") + json_text(element);
      if (text.size() >= kPiece) write(std::exchange(text, {}));
    });
    text += "\n ]";
  }
  write(text.append(kEnd));
}

}  // namespace

std::string document_text(Json document) {
  Json versioned{{"schema", kSchema}};
  for (const auto& field : document.items()) versioned[field.key()] = std::move(field.value());
  return json_text(versioned, 1) + '\n';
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

std::optional<fs::path> Output::folder() const {
  if (!replaces_) return std::nullopt;
  return fs::weakly_canonical(fs::absolute(target_)).parent_path();
}

void Output::deliver(Json document, std::string_view text, std::span<const LongArray> arrays) {
  if (json_on_stdout_) return write_document(std::move(document), arrays, [](auto piece) { print(piece); });
  const auto store = [&] {
    if (stream_) {
      write_document(std::move(document), arrays, [&](std::string_view piece) {
        if (!write_all(stream_.get(), piece)) fail_to_write(target_);
      });
    } else if (replaces_) {
      detail::DraftFile draft{target_};
      std::size_t size = 0;
      write_document(std::move(document), arrays, [&](std::string_view piece) {
        draft.write(piece, std::exchange(size, size + piece.size()));
      });
      draft.publish();
    }
  };
  deliver_both(store, [&] { print(text); });
}

void complain(std::string_view message) { std::fputs(fmt::format("gclab: {}\n", message).c_str(), stderr); }

}  // namespace gclab::bench
