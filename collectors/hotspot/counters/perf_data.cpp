#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <gclab/collectors/hotspot/counters/perf_data.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::detail {
namespace {

struct Prologue {
  std::array<std::uint8_t, 4> magic{0xca, 0xfe, 0xc0, 0xc0};
  std::uint8_t little_endian = std::endian::native == std::endian::little;
  std::uint8_t major_version = 2;
  std::uint8_t minor_version = 0;
  std::uint8_t ready = 1;
  std::uint32_t used = sizeof(Prologue);
  std::uint32_t overflow = 0;
  std::uint64_t last_entry_ticks = 0;
  std::uint32_t first_entry = sizeof(Prologue);
  std::uint32_t entries = 0;
};
static_assert(sizeof(Prologue) == 32);

/// The name follows it, ended by a zero, and then the value. Offsets count from here.
struct EntryHeader {
  std::uint32_t size;
  std::uint32_t name_offset;
  std::uint32_t vector_length;
  char type;  ///< As in a Java descriptor.
  std::uint8_t supported;
  PerfData::Units units;
  PerfData::Variability variability;
  std::uint32_t value_offset;
};
static_assert(sizeof(EntryHeader) == 20);

std::uint32_t whole_words(std::size_t size) {
  return static_cast<std::uint32_t>(align_up(Bytes{size}, kWord).count);
}

template <class T>
T read_at(std::span<const std::byte> bytes, std::size_t offset) {
  std::array<std::byte, sizeof(T)> copy{};
  std::ranges::copy(bytes.subspan(offset, sizeof(T)), copy.begin());
  return std::bit_cast<T>(copy);
}

template <class T>
void write_at(std::span<std::byte> bytes, std::size_t offset, const T& value) {
  std::memcpy(&bytes[offset], &value, sizeof(T));
}

}  // namespace

PerfData::PerfData() : bytes_(sizeof(Prologue)) { write_at(bytes_, 0, Prologue{}); }

std::size_t PerfData::add_entry(std::string_view name, Units units, Variability variability,
                                std::size_t length) {
  const std::size_t start = bytes_.size();
  const std::uint32_t value_offset = whole_words(sizeof(EntryHeader) + name.size() + 1);
  const EntryHeader header{.size = value_offset + whole_words(length == 0 ? sizeof(std::uint64_t) : length),
                           .name_offset = sizeof(EntryHeader),
                           .vector_length = static_cast<std::uint32_t>(length),
                           .type = length == 0 ? 'J' : 'B',
                           .supported = 0,  // As all of a JVM's sun.* are.
                           .units = units,
                           .variability = variability,
                           .value_offset = value_offset};
  bytes_.resize(start + header.size);
  write_at(bytes_, start, header);
  std::ranges::copy(std::as_bytes(std::span{name}), &bytes_[start + header.name_offset]);

  auto prologue = read_at<Prologue>(bytes_, 0);
  prologue.used += header.size;
  ++prologue.entries;
  write_at(bytes_, 0, prologue);
  return start + value_offset;
}

PerfData::Number PerfData::add(std::string_view name, Units units, Variability variability,
                               std::uint64_t value) {
  const Number counter{add_entry(name, units, variability, 0)};
  set(counter, value);
  return counter;
}

PerfData::Text PerfData::add_text(std::string_view name, std::string_view value, std::size_t longest) {
  const Text counter{add_entry(name, Units::kString, Variability::kVariable, longest + 1), longest};
  set(counter, value);
  return counter;
}

void PerfData::add_constant(std::string_view name, Units units, std::uint64_t value) {
  add(name, units, Variability::kConstant, value);
}

void PerfData::add_constant(std::string_view name, std::string_view value) {
  set(Text{add_entry(name, Units::kString, Variability::kConstant, value.size() + 1), value.size()}, value);
}

std::uint64_t PerfData::get(Number counter) const { return read_at<std::uint64_t>(bytes_, counter.offset); }

void PerfData::set(Number counter, std::uint64_t value) { write_at(bytes_, counter.offset, value); }

void PerfData::set(Text counter, std::string_view value) {
  const std::span<std::byte> room = std::span{bytes_}.subspan(counter.offset, counter.longest);
  std::ranges::fill(room, std::byte{0});
  std::ranges::copy(std::as_bytes(std::span{value.substr(0, room.size())}), room.begin());
}

}  // namespace gclab::detail
