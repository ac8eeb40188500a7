// What a trace starts from, and what it found.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <gclab/core/object/header.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

struct Tracing {
  static constexpr unsigned kNeverTenure = Header::kMaxAge + 1;

  std::vector<Span> condemned;  ///< Ascending. They hold every object that is not skipped.
  std::span<Ref> roots{};       ///< Besides the heap's own.
  /// Roots in objects that are not traced, such as a remembered set. None may be here twice.
  std::span<const Address> slots{};
  /// More such roots, which `push_slots` pushes as tasks. Each must lead to an object that is not skipped.
  std::size_t slot_tasks = 0;
  std::optional<Workers::TaskFunction> push_slots{};

  unsigned tenuring_threshold = kNeverTenure;
  const char* name = "trace";  ///< Of its phase.
  Staff staff = Staff::kAll;
  std::optional<ForcedPath> failure{};  ///< The one that may deny room to copies.
};

struct GCLAB_API Evacuated {
  /// Some objects found no room and were pinned. After evacuate(), call repair_after_failure() on their
  /// spaces.
  bool failed = false;
  bool overflowed = false;  ///< Some below the threshold did not fit in the survivor space.
  Bytes copied;
  Bytes promoted;        ///< The young objects among those, that went to Plabs::promoted.
  Bytes young_in_place;  ///< Marked or pinned.
  std::array<Bytes, Header::kMaxAge + 1> survivors_by_age{};
  std::size_t cards = 0;    ///< Scanned.
  double card_seconds = 0;  ///< The workers' mean time for that; measured only among regions.

  /// The tenuring threshold that keeps the survivors within the desired size (Ungar and Jackson, OOPSLA
  /// 1988). The event gets it too, with the ages.
  unsigned next_threshold(Bytes desired_survivors, unsigned max_threshold, CollectionEvent& event) const;
};

}  // namespace gclab
