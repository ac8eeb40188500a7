// The width of references, and the heap's minimum, initial and maximum where no flag gives them.
#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>

namespace gclab::sizing {
namespace {

constexpr Size kMostRamAssumed = 128 * kGiB;
/// 96m and 30% for 64-bit references. A machine with less than twice this counts as small.
constexpr Size kModestHeap = 130862280;
/// The addresses left to the rest of the process below a heap of the default size.
constexpr Size kBelowHeap = 2 * kGiB;

Size compressed_reach(const Plan& plan) { return 4 * kGiB * stated(plan.flags.object_alignment); }

/// The largest heap that compressed references span, less the guard below it.
Size compressed_limit(const Plan& plan, Size guard) {
  const Size permanent = plan.jdk7() ? stated(plan.flags.max_perm_size).count : 0;
  return compressed_reach(plan) - guard - permanent;
}

Setting share_of_ram(const Plan& plan, const Flag<unsigned>& fraction, const Flag<double>& percentage) {
  const Setting max_ram{plan.flags.max_ram};
  const Size ram = max_ram.given() ? *max_ram : std::min<Size>(plan.machine_memory.count, kMostRamAssumed);
  const std::string_view whole = max_ram.given()          ? "the given MaxRAM"
                                 : ram == kMostRamAssumed ? "128g, the most memory assumed"
                                                          : "the machine's memory";
  const double percent = percentage.request().value_or(100.0 / stated(fraction));
  // HotSpot allows any percentage, so the product must be kept within a flag's range.
  const double product = std::min(static_cast<double>(ram) * std::min(percent, 0x1p64) / 100, 0x1p64);
  const Size share = plan.jdk7() ? ram / stated(fraction) : static_cast<Size>(product);
  if (percentage.request()) return {share, fmt::format("{}% ({}) of {}", percent, percentage.name(), whole)};
  return {share, fmt::format("1/{} ({}) of {}", stated(fraction), fraction.name(), whole)};
}

void cap_at_compressed_limit(Plan& plan, Setting& maximum, Size limit) {
  // Such a line is likely to come from a later JDK, whose heap would be larger.
  if (*maximum > limit && plan.flags.max_ram_percentage.request() && !plan.compressed_refs.given()) {
    plan.warnings.push_back(fmt::format(
        "MaxRAMPercentage asks for {}m, which is cut to what compressed references reach, as in JDK 8; "
        "add -XX:-UseCompressedOops for all of it, as JDK 17 would give",
        *maximum / kMiB));
  }
  maximum.cap_at(limit, "what compressed references reach");
}

Setting default_maximum(Plan& plan, Size guard) {
  const SizingFlags& flags = plan.flags;
  Setting maximum = share_of_ram(plan, flags.min_ram_fraction, flags.min_ram_percentage);
  if (*maximum >= kModestHeap) {
    maximum = share_of_ram(plan, flags.max_ram_fraction, flags.max_ram_percentage);
    maximum.raise_to(kModestHeap, "the least default");
  }
  if (const Setting limit{flags.ergo_heap_size_limit}; *limit != 0)
    maximum.cap_at(*limit, "ErgoHeapSizeLimit");
  if (*plan.compressed_refs != 0)
    cap_at_compressed_limit(plan, maximum, compressed_limit(plan, guard) - kBelowHeap);
  maximum.raise_to(*plan.heap.initial, "the initial heap");
  if (plan.heap.minimum.given()) maximum.raise_to(*plan.heap.minimum, "MinHeapSize");
  return maximum;
}

void widen_references(Plan& plan) {
  if (*plan.compressed_refs == 0) return;
  if (plan.compressed_refs.given()) plan.warnings.emplace_back("Max heap size too large for Compressed Oops");
  plan.compressed_refs.derive(0, "the heap is beyond the reach of compressed references");
}

}  // namespace

/// NewSize, OldSize, PermSize, jdk7's -Xms or the collector may have raised the heap since the width was
/// chosen.
void confirm_reference_width(Plan& plan) {
  if (*plan.reserved + *plan.permanent.maximum > compressed_reach(plan) - kHeapGrain) widen_references(plan);
}

void choose_heap_bounds(Plan& plan, Size guard) {
  auto& [minimum, initial, maximum] = plan.heap;
  const Size largest = plan.jdk7() ? *maximum : std::max({*maximum, *initial, *minimum});
  if (largest > compressed_limit(plan, guard)) widen_references(plan);
  const Size generations = *plan.new_size + *plan.old_size;
  if (!maximum.given()) maximum = default_maximum(plan, guard);
  if (*initial == 0) {
    initial = share_of_ram(plan, plan.flags.initial_ram_fraction, plan.flags.initial_ram_percentage);
    initial.raise_to(generations, "NewSize + OldSize");
    initial.raise_to(*minimum, minimum.given() ? "MinHeapSize" : "-Xms");
    initial.cap_at(*maximum, "the largest heap");
  }
  if (*minimum == 0) {
    minimum.derive(generations, "NewSize + OldSize");
    minimum.cap_at(*maximum, "the largest heap");
    minimum.cap_at(*initial, "the initial heap");
  }
}

}  // namespace gclab::sizing
