#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <zlib.h>

#include <gclab/bench/hprof/byte_input.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr unsigned kBufferSize = 256 << 10;

/// A real dump inflates about fourfold, and gzip -1 packs even zeros less than this. Other levels reach 1000.
constexpr std::uint64_t kMaxInflation = 250;
constexpr Bytes kAlwaysInflated = 1_GiB;

}  // namespace

void ByteInput::Close::operator()(gzFile_s* file) const { gzclose(file); }

ByteInput::ByteInput(std::string path, Listener listener)
    : path_{std::move(path)}, listener_{std::move(listener)}, buffer_(kBufferSize) {
  // Asked before opening, which would wait for a pipe's writer.
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path_, error);
  if (error) refuse("cannot open it: " + error.message(), 0);
  if (is_directory(status)) refuse("it is a directory; name the heap dump in it", 0);
  if (!is_regular_file(status))
    refuse("it is a pipe or a device, but a dump is read twice; save it to a file first", 0);

  file_size_ = std::filesystem::file_size(path_, error);
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_) refuse("cannot open it: " + std::generic_category().message(errno), 0);
  gzbuffer(file_.get(), kBufferSize / 4);  // Small enough for zlib to write straight into ours.
}

void ByteInput::rewind() {
  if (gzrewind(file_.get()) != 0) refuse("cannot go back to its start; copy it to a local disk", offset());
  buffer_offset_ = next_ = filled_ = 0;
}

void ByteInput::read(std::span<std::byte> out) {
  while (!out.empty()) {
    const std::span<const std::byte> piece = take(out.size());
    std::memcpy(out.data(), piece.data(), piece.size());
    out = out.subspan(piece.size());
  }
}

void ByteInput::skip(std::uint64_t count) {
  while (count > 0) count -= take(count).size();
}

void ByteInput::check_rest_of_gzip() {
  if (gzdirect(file_.get()) != 0) return;
  while (!at_end()) next_ = filled_;
}

void ByteInput::refuse(std::string_view cause, std::uint64_t at) const {
  const bool inflated = file_ && gzdirect(file_.get()) == 0;
  throw DumpError{fmt::format("{}: offset {}{}: {}", path_, at, inflated ? " (inflated)" : "", cause)};
}

bool ByteInput::refill() {
  buffer_offset_ += filled_;
  next_ = filled_ = 0;
  check_inflation();
  const int count = gzread(file_.get(), buffer_.data(), kBufferSize);
  if (count > 0) {
    filled_ = count;
    file_offset_ = gzoffset(file_.get());
    if (listener_ && file_size_ > 0)
      listener_(static_cast<double>(file_offset_) / static_cast<double>(file_size_));
    return true;
  }

  int code = Z_OK;
  const std::string_view message = gzerror(file_.get(), &code);
  if (code == Z_OK) return false;
  if (code == Z_BUF_ERROR) refuse("the gzip file is truncated; copy it or dump the heap again", offset());
  const std::string_view reason = message.substr(message.rfind(':') + 1);  // zlib puts the path first.
  if (code == Z_ERRNO) refuse(fmt::format("cannot read it:{}", reason), offset());
  refuse(fmt::format("the gzip data is corrupt:{}; copy it or dump the heap again", reason), offset());
}

void ByteInput::check_inflation() const {
  if (offset() <= kAlwaysInflated.count + kMaxInflation * file_size_) return;
  refuse(fmt::format("the file inflates past the limit of {} GiB plus {} times its size; if it is a real "
                     "dump, gunzip it first",
                     kAlwaysInflated / 1_GiB, kMaxInflation),
         offset());
}

std::span<const std::byte> ByteInput::take(std::uint64_t at_most) {
  if (at_end()) refuse("the file is truncated inside a record; copy it or dump the heap again", offset());
  const std::span<const std::byte> piece{&buffer_[next_], std::min(at_most, filled_ - next_)};
  next_ += piece.size();
  return piece;
}

std::uint64_t ByteInput::number_across_buffers(unsigned width) {
  std::uint64_t value = 0;
  for (unsigned i = 0; i < width; ++i) value = value << 8 | std::to_integer<unsigned>(take(1).front());
  return value;
}

}  // namespace gclab::bench::hprof
