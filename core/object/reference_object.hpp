// The layout of soft, weak and phantom references and of ephemerons: two slots, then ReferenceData.
#pragma once

#include <gclab/core/object/codec.hpp>

namespace gclab::detail {

inline constexpr std::size_t kReferentSlot = 0;
inline constexpr std::size_t kValueSlot = 1;  ///< Null, except in an ephemeron.
inline constexpr std::size_t kReferenceObjectSlots = 2;

inline constexpr std::uint64_t kNoQueue = 0;

struct ReferenceData {
  std::uint64_t queue;
  std::uint64_t last_use_ms;  ///< On the soft-reference clock.
};

constexpr Header reference_header(Kind kind, const ReferenceFormat& format) {
  const Bytes payload = format.slot_size() * kReferenceObjectSlots + Bytes{sizeof(ReferenceData)};
  return Header::record(kind, 0, payload, kReferenceObjectSlots,
                        Header::size_for(payload, format.object_alignment()));
}

inline ReferenceData& reference_data(Ref reference, Bytes slot_size) {
  return *(payload_of(reference) + slot_size * kReferenceObjectSlots).as<ReferenceData>();
}

}  // namespace gclab::detail
