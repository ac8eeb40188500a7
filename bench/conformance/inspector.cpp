#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <gclab/bench/conformance/inspector.hpp>

namespace gclab::bench::conformance {
namespace {

constexpr Bytes kCommitGrain = 64_KiB;

/// The kernel does the reading, and says so instead of raising a signal. If it will not, assume the best.
bool can_be_read(Address at) {
  std::byte copy{};
  const iovec to{&copy, 1};
  const iovec from{at.as<void>(), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

/// A whole word, which is one instruction, or the `left` bytes that end the data.
void copy_word(void* to, const void* from, std::size_t left) {
  left >= kWord.count ? std::memcpy(to, from, kWord.count) : std::memcpy(to, from, left);
}

}  // namespace

Inspector::Inspector(Mutator& mutator)
    : runtime_{detail::Internals::runtime(mutator)},
      state_{detail::Internals::state(mutator)},
      offset_mask_{std::bit_floor(heap_.size().count) - kWord.count},
      readable_(heap_.size() / kCommitGrain + 1) {}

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

Ref Inspector::current(Ref object) {
  const Address at = object.address();
  if (!is_filtered(object) || !heap_.contains(at) || at.bits % kWord.count != 0 ||
      !is_readable(Span::of(at, kWord)))
    return object;
  Header header = published_header(object);
  while (header == Header::forwarding_to({})) header = published_header(object);  // It is being copied.
  return header.is_forwarded() && heap_.contains(header.forwardee().address()) ? header.forwardee() : object;
}

Ref Inspector::immediate(Id id) const {
  const std::uint64_t scrambled = id * 0x9e3779b97f4a7c15;
  const std::uint64_t address = heap_.start.bits + (scrambled >> 32 & offset_mask_ >> id / 2 % 8);
  const std::uint64_t bits = id % 2 == 0 ? address : scrambled >> id % 64;
  const std::uint64_t mask = format_.tagged().immediate_bits;
  return Ref::immediate((bits & ~std::uint64_t{7}) | ((id / 2 & mask) != 0 ? id / 2 & 7 : mask));
}

std::optional<Mismatch> Inspector::check_immediate(Object value) const {
  if (value.ref == immediate(value.id)) return std::nullopt;
  return Mismatch{"an immediate has changed", fmt::format("{:#x}", immediate(value.id).bits()),
                  fmt::format("{:#x}", value.ref.bits())};
}

Ref Inspector::found_for(Address word) const {
  const std::span<const Ref> found = runtime_.conservative_roots.objects();
  const auto next = std::ranges::upper_bound(found, word, {}, &Ref::address);
  return next == found.begin() ? Ref{} : if_around(next[-1], word);
}

std::optional<std::string> Inspector::obstacle_at(Ref object) {
  const Address at = object.address();
  if (!object) return "null";
  if (!heap_.contains(at))
    return fmt::format("an address outside the heap, which is {:#x} to {:#x}", heap_.start.bits,
                       heap_.end.bits);
  if ((at.bits & (format_.object_alignment().count - 1)) != 0) return "a misaligned address";
  if (!is_readable(Span::of(at, kWord))) return "memory that is not committed";
  const Header header = header_of(object);
  if (header.is_forwarded() && heap_.contains(header.forwardee().address())) {
    return fmt::format("a forwarding pointer to {:#x}: the object moved, and {}",
                       header.forwardee().address().bits,
                       barrier().loads.range.empty() ? "this reference was not updated"
                       : is_filtered(object) ? "a root or the load barrier's slow path gave its old address"
                                             : "the load barrier's filter does not pass its old address");
  }
  if (header.is_forwarded() || header.size() < kWord || !is_readable(Span::of(at, header.size())))
    return fmt::format("the word {:#018x}, which is no header", header.bits());
  return std::nullopt;
}

std::optional<Mismatch> Inspector::check_shape(Ref object, Header expected, std::uint32_t hash) {
  constexpr const char* kAstray = "a reference does not lead to its object";
  if (expected == Header{})
    return object ? std::optional{Mismatch{kAstray, "null", "a reference"}} : std::nullopt;
  if (auto obstacle = obstacle_at(object)) return Mismatch{kAstray, describe(expected), std::move(*obstacle)};
  const Header found = header_of(object);
  const auto layout = [](Header header) {
    return header.without_hash().newborn().with_marked(false).with_kept(false).with_watched(false);
  };
  if (layout(found) != layout(expected))
    return Mismatch{kAstray, describe(expected),
                    fmt::format("{} (header {:#018x})", describe(found), found.bits())};
  if (hash == 0 || (found.has_hash() && found.hash() == hash)) return std::nullopt;
  return Mismatch{"an identity hash has changed", fmt::format("{:#x}, in its header", hash),
                  found.has_hash() ? fmt::format("{:#x}", found.hash()) : "a header without a hash"};
}

std::optional<Mismatch> Inspector::note_address(Ref object, Node& node) const {
  const Address before = std::exchange(node.address, object.address());
  const bool has_paused = std::exchange(node.pauses, pauses()) != pauses();
  if (!before || before == node.address || moves_ == Moves::kConcurrently ||
      (moves_ == Moves::kInPauses && has_paused))
    return std::nullopt;
  return Mismatch{"the collector's description is false: an object has moved",
                  fmt::format("still at {:#x}, since CollectorTraits::moves is {}", before.bits,
                              moves_ == Moves::kNever ? "kNever" : "kInPauses, and no pause has run"),
                  "another address"};
}

std::optional<Mismatch> Inspector::check_zeroed(Ref object) const {
  const std::span payload{payload_of(object).as<unsigned char>(), header_of(object).payload().count};
  // Comparing with itself one byte on is the fast way to ask whether all bytes are the same.
  if (payload.empty() ||
      (payload[0] == 0 && std::memcmp(payload.data(), payload.data() + 1, payload.size() - 1) == 0))
    return std::nullopt;
  const auto dirty = std::ranges::find_if(payload, [](unsigned char byte) { return byte != 0; });
  return Mismatch{"an allocation gave bad memory", "zeros in a new object",
                  fmt::format("{:#04x} in byte {} of its payload", dirty == payload.end() ? 0 : *dirty,
                              dirty - payload.begin())};
}

/// An odd pattern makes words that look like references, to tempt a collector that guesses.
std::uint64_t Inspector::word_of(std::uint64_t pattern, std::size_t index) const {
  const std::uint64_t word = pattern + index * 0x9e3779b97f4a7c15;
  return pattern % 2 == 0 ? word : heap_.start.bits + (word & offset_mask_);
}

std::span<std::byte> Inspector::data_of(Ref object, const Node& node) const {
  return {format_.slot_of(object, node.links.size()).as(), (payload_of(object) + node.header.payload()).as()};
}

void Inspector::write_data(Ref object, const Node& node) const {
  const std::span data = data_of(object, node);
  for (std::size_t offset = 0; offset < data.size(); offset += kWord.count) {
    const std::uint64_t word = word_of(node.pattern, offset / kWord.count);
    copy_word(&data[offset], &word, data.size() - offset);
  }
}

std::optional<Mismatch> Inspector::check_data(Ref object, const Node& node) const {
  const std::span data = data_of(object, node);
  for (std::size_t offset = 0; offset < data.size(); offset += kWord.count) {
    const std::uint64_t expected = word_of(node.pattern, offset / kWord.count);
    std::uint64_t found = expected;
    copy_word(&found, &data[offset], data.size() - offset);
    if (found == expected) continue;
    return Mismatch{"an object's data has changed",
                    fmt::format("{:#018x} at byte {} of its data", expected, offset),
                    fmt::format("{:#018x}", found)};
  }
  return std::nullopt;
}

}  // namespace gclab::bench::conformance
