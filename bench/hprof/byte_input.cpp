#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <zlib.h>

#include <gclab/bench/hprof/byte_input.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr unsigned kBufferSize = 256 << 10;

/// A real dump inflates about fourfold, and gzip -1 packs even zeros less than this. Other levels reach 1000.
constexpr std::uint64_t kMaxInflation = 250;
constexpr Bytes kAlwaysInflated = 1_GiB;
/// The same for all but a JVM's heap.
constexpr std::uint64_t kMaxOtherInflation = 16;
constexpr Bytes kOthersAlwaysInflated = 128_MiB;

constexpr std::string_view kUnpackIt = "if it is a real dump, gunzip it first";

/// Inflation is measured over each. It is a multiple of the buffer's size.
constexpr Bytes kStretch = 64_MiB;

/// About how many of a file's bytes repeat themselves. Packed data does only where it stands for a long run.
std::uint64_t repetitive_size_of(const std::string& path, std::uint64_t size) {
  constexpr std::uint64_t kSamples = 256;
  std::ifstream file{path, std::ios::binary};
  std::array<char, 1024> sample{};
  std::array<Bytef, sample.size() / 32> packed{};
  std::uint64_t repetitive = 0;
  for (std::uint64_t number = 0; number < kSamples; ++number) {
    if (!file.seekg(static_cast<std::streamoff>(size / kSamples * number)).read(sample.data(), sample.size()))
      break;
    uLongf room = packed.size();
    if (compress(packed.data(), &room, reinterpret_cast<const Bytef*>(sample.data()), sample.size()) == Z_OK)
      ++repetitive;
  }
  return size / kSamples * repetitive;
}

}  // namespace

void ByteInput::Close::operator()(gzFile_s* file) const { gzclose(file); }

ByteInput::ByteInput(std::string path) : path_{std::move(path)}, buffer_(kBufferSize) {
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
  is_gzip_ = gzdirect(file_.get()) == 0;
}

void ByteInput::announce(std::string_view step) {
  step_ = step;
  show_progress(0);
}

void ByteInput::show_progress(std::uint64_t done) {
  const std::uint64_t percent = done * 100 / std::max<std::uint64_t>(file_size_, 1);
  line_.show(step_.empty() ? "" : fmt::format("{} the dump: {:3}%", step_, percent));
}

void ByteInput::rewind() {
  if (gzrewind(file_.get()) != 0) refuse("cannot go back to its start; copy it to a local disk", offset());
  buffer_offset_ = next_ = filled_ = bytes_besides_heap_ = objects_ = stretch_file_offset_ = 0;
}

void ByteInput::read(std::span<std::byte> out) {
  while (!out.empty()) {
    const std::span<const std::byte> piece = take(out.size());
    std::memcpy(out.data(), piece.data(), piece.size());
    out = out.subspan(piece.size());
  }
}

void ByteInput::skip_across_buffers(std::uint64_t count) {
  while (count > 0) count -= take(count).size();
}

void ByteInput::check_rest_of_gzip() {
  for (; is_gzip_ && !at_end(); next_ = filled_)
    admit_bytes(filled_ - next_, /*is_jvm_heap=*/false, offset());
}

void ByteInput::admit_bytes(std::uint64_t length, bool is_jvm_heap, std::uint64_t at) {
  if (!is_gzip_) return;
  check_inflation(offset() + length, at);
  const std::uint64_t besides_heap = bytes_besides_heap_ + (is_jvm_heap ? 0 : offset() - at + length);
  if (besides_heap > std::max(kOthersAlwaysInflated.count, kMaxOtherInflation * file_size_)) {
    refuse(
        fmt::format("records that are no JVM's heap inflate past the limit of {} MiB or {} times the file's "
                    "size; {}",
                    kOthersAlwaysInflated / 1_MiB, kMaxOtherInflation, kUnpackIt),
        at);
  }
  bytes_besides_heap_ = besides_heap;  // A refused length may be damage, after which reading goes on.
}

void ByteInput::check_inflation(std::uint64_t inflated, std::uint64_t at) const {
  if (inflated <= kAlwaysInflated.count + kMaxInflation * file_size_) return;
  refuse(fmt::format("the file inflates past the limit of {} GiB plus {} times its size; {}",
                     kAlwaysInflated / 1_GiB, kMaxInflation, kUnpackIt),
         at);
}

/// Reaching the limit takes seconds. So if the latest stretch was one run, the file's other runs are taken to
/// be packed as tightly.
void ByteInput::foresee_inflation() {
  const std::uint64_t packed = file_offset_ - std::exchange(stretch_file_offset_, file_offset_);
  const std::uint64_t inflation = kStretch.count / std::max<std::uint64_t>(packed, 1);
  if (inflation <= kMaxInflation) return;
  if (!repetitive_size_) repetitive_size_ = repetitive_size_of(path_, file_size_);
  check_inflation(*repetitive_size_ * inflation, offset());
}

void ByteInput::refuse_objects(std::uint64_t at) const {
  refuse(fmt::format("the file inflates past the limit of {} objects plus one for each of its bytes; {}",
                     kAlwaysAdmittedObjects, kUnpackIt),
         at);
}

void ByteInput::refuse(std::string_view cause, std::uint64_t at) const {
  throw DumpError{fmt::format("{}: offset {}{}: {}", path_, at, is_gzip_ ? " (inflated)" : "", cause)};
}

bool ByteInput::refill() {
  buffer_offset_ += filled_;
  next_ = 0;
  if (std::exchange(filled_, 0) > 0 && is_gzip_ && buffer_offset_ % kStretch.count == 0) foresee_inflation();
  // A read that meets a fault still gives what came before it, and zlib 1.3.2 forgets the fault in the next.
  int code = Z_OK;
  gzerror(file_.get(), &code);
  const int count = code == Z_OK ? gzread(file_.get(), buffer_.data(), kBufferSize) : 0;
  if (count > 0) {
    filled_ = count;
    file_offset_ = gzoffset(file_.get());
    show_progress(file_offset_);
    return true;
  }

  const std::string_view message = gzerror(file_.get(), &code);
  if (code == Z_OK) return false;
  if (code == Z_BUF_ERROR) refuse("the gzip file is truncated; copy it or dump the heap again", offset());
  const std::string_view reason = message.substr(message.rfind(':') + 1);  // zlib puts the path first.
  if (code == Z_ERRNO) refuse(fmt::format("cannot read it:{}", reason), offset());
  refuse(fmt::format("the gzip data is corrupt:{}; copy it or dump the heap again", reason), offset());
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
