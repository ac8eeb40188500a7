#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_blocks.hpp>

namespace gclab::detail {
namespace {

/// HotSpot's line for the two decisions that weigh the costs; nothing for the others.
std::string costs_line(const SizingInputs& inputs, const SizingDecision& decision) {
  const std::string_view subject = decision.subject;
  if (subject != "eden" && subject != "old_room") return {};
  return fmt::format(
      "PSAdaptiveSizePolicy::compute_{0}: costs minor_time: {2:f} major_cost: {3:f} mutator_cost: {4:f} "
      "throughput_goal: {5:f} old_{1}_size: {6} desired_{1}_size: {7}\n",
      subject == "eden" ? "eden_space_size" : "old_gen_free_space", subject == "eden" ? "eden" : "promo",
      inputs.young_cost, inputs.full_cost, std::max(0.0, 1 - inputs.young_cost - inputs.full_cost),
      inputs.throughput_goal, decision.from, decision.to);
}

}  // namespace

std::string histogram_block(const std::optional<Histogram>& histogram, std::string_view when) {
  if (!histogram) return {};
  std::string text = fmt::format(
      "[Class Histogram ({} full gc): \n num     #instances         #bytes  class name\n{:-<46}\n", when, "");
  TypeCount total;
  std::size_t rank = 0;
  for (const auto& [name, objects, bytes] : histogram->types) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++rank, objects, bytes.count, name);
    total.objects += objects;
    total.bytes += bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n, {:.7f} secs]\n", total.objects, total.bytes.count,
                            histogram->seconds);
}

std::string sizing_block(const SizingReport& report, double seconds, std::uint64_t collection) {
  if (report.decisions.empty()) return {};
  std::string text = fmt::format("AdaptiveSizeStart: {:.3f} collection: {} \n", seconds, collection);
  for (const SizingDecision& decision : report.decisions) {
    if (report.inputs) text += costs_line(*report.inputs, decision);
    text += fmt::format("AdaptiveSizePolicy::{}: {} -> {} ({})\n", decision.subject, decision.from,
                        decision.to, decision.reason);
  }
  return text + fmt::format("AdaptiveSizeStop: collection: {} \n", collection);
}

}  // namespace gclab::detail
