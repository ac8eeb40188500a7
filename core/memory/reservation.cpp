#include <algorithm>
#include <bit>

#include <gclab/core/memory/reservation.hpp>

namespace gclab::detail {
namespace {

constexpr Bytes reach_of(unsigned shift) { return 4_GiB * (std::size_t{1} << shift); }

/// Tries downward from the ceiling: another heap or a sanitizer may have taken part of the range.
std::optional<Mapping> reserve_between(Address floor, Address ceiling, Bytes size) {
  const Bytes step = std::max(size, 256_MiB);
  for (Bytes below = size; floor <= ceiling && below <= ceiling - floor; below += step) {
    if (auto mapping = Mapping::reserve_at(ceiling - below, size)) return mapping;
  }
  return std::nullopt;
}

/// `size` is a multiple of `alignment`.
std::optional<Reservation> find_addresses(const Reservation::Request& request, Bytes size, Bytes alignment) {
  const Bytes objects = request.object_alignment;
  if (!request.compressed) {
    std::optional<Mapping> heap = request.origin ? Mapping::reserve_at(*request.origin, size)
                                                 : Mapping::reserve_aligned(size, alignment);
    if (!heap) return std::nullopt;
    return Reservation{std::move(*heap), {}, ReferenceFormat{Tagged{{}, request.immediate_bits}, objects}};
  }
  const auto shift = static_cast<unsigned>(std::countr_zero(objects.count));
  for (const unsigned tried : {0U, shift}) {
    if (request.origin) break;  // Any free base gives the same encoding, while a low address may be taken.
    if (auto heap = reserve_between(std::max(request.floor, Address{alignment.count}),
                                    Address{reach_of(tried).count}, size)) {
      return Reservation{std::move(*heap), {}, ReferenceFormat{Narrow{.shift = tried}, objects}};
    }
  }
  if (size > reach_of(shift) - alignment) return std::nullopt;
  std::optional<Mapping> both = Mapping::reserve_aligned(alignment + size, reach_of(shift));
  if (!both) return std::nullopt;
  const Address base = both->span().start;
  Mapping heap = both->split_at(base + alignment);
  return Reservation{std::move(heap), std::move(*both), ReferenceFormat{Narrow{base.bits, shift}, objects}};
}

}  // namespace

std::optional<Reservation> Reservation::make(const Request& request) {
  const Bytes alignment = std::max(kLeastAlignment, request.pool_page);
  const Bytes size = align_up(request.size, alignment);
  if (size < request.size) return std::nullopt;  // Rounding wrapped.
  if (request.origin && alignment != kLeastAlignment) return std::nullopt;
  std::optional<Reservation> reservation = find_addresses(request, size, alignment);
  if (!reservation || request.pool_page == 0_B) return reservation;

  // If another thread maps the range in between, this fails as a short pool does.
  const Span range = std::exchange(reservation->heap, {}).span();
  std::optional<Mapping> pooled = Mapping::reserve_from_pool(range, request.pool_page);
  if (!pooled) return std::nullopt;
  reservation->heap = std::move(*pooled);
  return reservation;
}

}  // namespace gclab::detail
