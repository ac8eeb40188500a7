#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <gclab/bench/run/event_bytes.hpp>
#include <gclab/bench/run/event_spool.hpp>

namespace gclab::bench {
namespace {

/// Small enough that writing it is no pause to the mutator that has to.
constexpr Bytes kSpoolBuffer = 256_KiB;

/// Null if the system refuses.
std::FILE* open_nameless(const std::filesystem::path& folder) {
  std::string path = folder / ".gclab-XXXXXX.tmp";
  const int descriptor = mkostemps(path.data(), std::strlen(".tmp"), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  return fdopen(descriptor, "w+");
}

template <class Event>
void visit_events(std::string_view bytes, FunctionRef<void(const Event&)> visit) {
  while (!bytes.empty()) visit(take_bytes<Event>(bytes));
}

}  // namespace

void EventSpool::add(const PauseEvent& pause) {
  append_bytes(pauses_.buffer, pause);
  spill_if_full(pauses_);
}

void EventSpool::add(const ConcurrentPhase& phase) {
  append_bytes(phases_.buffer, phase);
  spill_if_full(phases_);
}

void EventSpool::spill_if_full(Tape& tape) {
  const std::size_t size = tape.buffer.size();
  if (size < kSpoolBuffer.count) return;
  if (failure_ == 0) {
    if (!tape.file) tape.file.reset(open_nameless(folder_));
    std::FILE* const file = tape.file.get();
    const bool stored = file != nullptr && std::fwrite(&size, sizeof size, 1, file) == 1 &&
                        std::fwrite(tape.buffer.data(), size, 1, file) == 1 && std::fflush(file) == 0;
    if (!stored) failure_ = errno;
    ++tape.spilled;
  }
  tape.buffer.clear();
}

void EventSpool::for_each_pause(FunctionRef<void(const PauseEvent&)> visit) const {
  for_each_buffer(pauses_, [&](std::string_view bytes) { visit_events(bytes, visit); });
}

void EventSpool::for_each_phase(FunctionRef<void(const ConcurrentPhase&)> visit) const {
  for_each_buffer(phases_, [&](std::string_view bytes) { visit_events(bytes, visit); });
}

void EventSpool::for_each_buffer(const Tape& tape, FunctionRef<void(std::string_view)> visit) const {
  if (failure_ != 0) fail(failure_);
  if (tape.file) std::rewind(tape.file.get());
  std::string bytes;
  for (std::size_t done = 0, size = 0; done < tape.spilled; ++done) {
    if (std::fread(&size, sizeof size, 1, tape.file.get()) != 1) fail(EIO);
    bytes.resize(size);
    if (std::fread(bytes.data(), size, 1, tape.file.get()) != 1) fail(EIO);
    visit(bytes);
  }
  visit(tape.buffer);
}

void EventSpool::fail(int cause) const {
  throw std::system_error{cause, std::generic_category(),
                          "cannot write the record of the collections in " + folder_.string()};
}

}  // namespace gclab::bench
