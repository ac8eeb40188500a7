// What a recording knows of an object: its class's name and its layout, and never a value in it.
#pragma once

#include <cstdint>
#include <string>

namespace gclab::bench::recording {

enum class Form : std::uint8_t { kRecord, kFinalizable, kReferenceArray, kDataArray };

constexpr bool is_array(Form form) { return form == Form::kReferenceArray || form == Form::kDataArray; }

/// Of a java.lang.ref.Reference's referent, which is its slot 0. Every other slot is strong.
enum class Strength : std::uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

struct Layout {
  Form form = Form::kRecord;
  Strength strength = Strength::kStrong;
  std::uint16_t references = 0;  ///< A record's.
  std::uint32_t data = 0;        ///< In bytes: a record's other fields, or one element of a data array.

  bool is_array() const { return recording::is_array(form); }
  std::uint32_t slots(std::uint32_t length) const {
    return form == Form::kReferenceArray ? length : references;
  }

  /// As HotSpot lays it out by default, whatever the flags of the JVM that was recorded.
  std::uint64_t bytes(std::uint32_t length) const {
    const std::uint64_t rest = is_array() ? 16 + std::uint64_t{data} * length : 12 + data;
    return (rest + std::uint64_t{4} * slots(length) + 7) & ~std::uint64_t{7};
  }
};

/// So that any record fits gclab's header. Only the stack of a virtual thread can have more.
inline constexpr std::uint32_t kMaxRecordReferences = 1 << 15;
inline constexpr std::uint32_t kMaxRecordData = (1 << 18) - 64;

struct Shape {
  Layout layout;
  std::string name;  ///< Of the class, or of an array's elements.
};

}  // namespace gclab::bench::recording
