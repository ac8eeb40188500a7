#include <cerrno>
#include <system_error>

#include <gclab/bench/base/open_file.hpp>
#include <gclab/bench/run/event_spool.hpp>

namespace gclab::bench {
namespace {

/// Small enough that writing it is no pause to the mutator that has to.
constexpr Bytes kSpoolBuffer = 256_KiB;

}  // namespace

void EventSpool::spill_if_full(Tape& tape) {
  const std::size_t size = tape.buffer.size();
  if (size < kSpoolBuffer.count || failure_ != 0) return;
  if (!tape.file) tape.file = open_nameless(folder_);
  std::FILE* const file = tape.file.get();
  if (file != nullptr && std::fwrite(&size, sizeof size, 1, file) == 1 &&
      std::fwrite(tape.buffer.data(), size, 1, file) == 1) {
    ++tape.spilled;
    tape.buffer.clear();
  } else {
    failure_ = errno;
  }
}

void EventSpool::for_each_buffer(const Tape& tape, FunctionRef<void(std::string_view)> visit) const {
  const auto read = [&](void* into, std::size_t size) {
    if (std::fread(into, size, 1, tape.file.get()) != 1)
      throw std::system_error{EIO, std::generic_category(), "cannot read back the record of the collections"};
  };
  if (tape.file) std::rewind(tape.file.get());
  std::string bytes;
  for (std::size_t done = 0, size = 0; done < tape.spilled; ++done) {
    read(&size, sizeof size);
    bytes.resize(size);
    read(bytes.data(), size);
    visit(bytes);
  }
  visit(tape.buffer);
}

std::optional<std::string> EventSpool::why_in_memory() const {
  if (failure_ == 0) return std::nullopt;
  return "the record of the collections stayed in memory, for want of a file in " + folder_.string() + ": " +
         std::generic_category().message(failure_);
}

}  // namespace gclab::bench
