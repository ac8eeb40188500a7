#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <gclab/bench/conformance/inspector.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench::conformance {
namespace {

constexpr Bytes kCommitGrain = 64_KiB;

const HeapMemory& memory_of(Mutator& mutator) { return detail::Internals::runtime(mutator).context.memory; }

/// The kernel does the reading, and says so instead of raising a signal. If it will not, assume the best.
bool can_be_read(Address at) {
  std::byte copy{};
  const iovec to{&copy, 1};
  const iovec from{at.as<void>(), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

// Relaxed: a concurrent collector may be marking in the header, and those bits are not looked at.
Header peek_header(Ref object) { return Header{atomic_header(object).load(std::memory_order_relaxed)}; }

}  // namespace

Inspector::Inspector(Mutator& mutator)
    : heap_{memory_of(mutator).whole()},
      format_{memory_of(mutator).format()},
      offset_mask_{std::bit_floor(heap_.size().count) - kWord.count},
      readable_(heap_.size() / kCommitGrain + 1) {}

void Inspector::forget_what_is_readable() { readable_.assign(readable_.size(), false); }

bool Inspector::is_readable(Span range) {
  if (range.end > heap_.end) return false;
  const std::size_t last = (range.end - 1_B - heap_.start) / kCommitGrain;
  for (std::size_t grain = (range.start - heap_.start) / kCommitGrain; grain <= last; ++grain) {
    if (readable_[grain]) continue;
    if (!can_be_read(heap_.start + kCommitGrain * grain)) return false;
    readable_[grain] = true;
  }
  return true;
}

std::optional<std::string> Inspector::obstacle_at(Ref object) {
  const Address at = object.address();
  if (!object) return "null";
  if (!heap_.contains(at))
    return fmt::format("an address outside the heap, which is {:#x} to {:#x}", heap_.start.bits,
                       heap_.end.bits);
  if ((at.bits & (format_.object_alignment().count - 1)) != 0) return "a misaligned address";
  if (!is_readable(Span::of(at, kWord))) return "memory that is not committed";
  const Header header = peek_header(object);
  if (header.is_forwarded() && heap_.contains(header.forwardee().address())) {
    return fmt::format("a forwarding pointer to {:#x}: the object moved, and this reference was not updated",
                       header.forwardee().address().bits);
  }
  if (header.is_forwarded() || header.size() < kWord || !is_readable(Span::of(at, header.size())))
    return fmt::format("the word {:#018x}, which is no header", header.bits());
  return std::nullopt;
}

std::optional<Mismatch> Inspector::check_shape(Ref object, Header expected) {
  if (expected == Header{}) return object ? std::optional{Mismatch{"null", "a reference"}} : std::nullopt;
  if (auto obstacle = obstacle_at(object)) return Mismatch{describe(expected), std::move(*obstacle)};
  const Header found = peek_header(object);
  const Bytes slot_size = format_.slot_size();
  if (found.kind() == expected.kind() && found.tag() == expected.tag() && found.size() == expected.size() &&
      found.payload() == expected.payload() &&
      found.references(slot_size) == expected.references(slot_size)) {
    return std::nullopt;
  }
  return Mismatch{describe(expected), fmt::format("{} (header {:#018x})", describe(found), found.bits())};
}

std::optional<Mismatch> Inspector::check_zeroed(Ref object) const {
  const std::span payload{payload_of(object).as<unsigned char>(), peek_header(object).payload().count};
  // Comparing with itself one byte on is the fast way to ask whether all bytes are the same.
  if (payload.empty() ||
      (payload[0] == 0 && std::memcmp(payload.data(), payload.data() + 1, payload.size() - 1) == 0))
    return std::nullopt;
  const auto dirty = std::ranges::find_if(payload, [](unsigned char byte) { return byte != 0; });
  return Mismatch{"zeros in a new object",
                  fmt::format("{:#04x} in byte {} of its payload", dirty == payload.end() ? 0 : *dirty,
                              dirty - payload.begin())};
}

/// An odd pattern makes words that look like references, to tempt a collector that guesses.
std::uint64_t Inspector::word_of(std::uint64_t pattern, std::size_t index) const {
  const std::uint64_t word = pattern + index * 0x9e3779b97f4a7c15;
  return pattern % 2 == 0 ? word : heap_.start.bits + (word & offset_mask_);
}

void Inspector::write_data(std::span<std::byte> data, std::uint64_t pattern) const {
  const std::size_t words = data.size() / kWord.count;
  for (std::size_t index = 0; index < words; ++index) {
    const std::uint64_t word = word_of(pattern, index);
    std::memcpy(&data[index * kWord.count], &word, kWord.count);
  }
  const std::uint64_t last = word_of(pattern, words);
  std::memcpy(data.data() + words * kWord.count, &last, data.size() % kWord.count);
}

std::optional<Mismatch> Inspector::check_data(std::span<const std::byte> data, std::uint64_t pattern) const {
  for (std::size_t offset = 0; offset < data.size(); offset += kWord.count) {
    const std::uint64_t expected = word_of(pattern, offset / kWord.count);
    std::uint64_t found = expected;
    if (data.size() - offset >= kWord.count) {
      std::memcpy(&found, &data[offset], kWord.count);
    } else {
      std::memcpy(&found, &data[offset], data.size() - offset);
    }
    if (found == expected) continue;
    return Mismatch{fmt::format("{:#018x} at byte {} of its data", expected, offset),
                    fmt::format("{:#018x}", found)};
  }
  return std::nullopt;
}

}  // namespace gclab::bench::conformance
