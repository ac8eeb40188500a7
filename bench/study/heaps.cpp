#include <fmt/format.h>

#include <gclab/bench/base/size_text.hpp>
#include <gclab/bench/study/heap_search.hpp>
#include <gclab/bench/study/heaps.hpp>
#include <gclab/bench/workloads/recommended.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench::study {
namespace {

/// What a workload holds does not shrink with its scale for ever.
constexpr Bytes kLeastRecommended = 32_MiB;

Bytes scaled(Bytes size, const Input& input) {
  const double least =
      static_cast<double>(kLeastRecommended.count) / static_cast<double>(input.traits.heap_size.count);
  return multiple_of(size, std::max(input.settings.scale, least));
}

}  // namespace

HeapChoice HeapChoice::named(const Item& item) {
  const std::string& text = item.text;
  if (detail::equal_ignoring_case(text, "recommended")) return {"recommended"};
  if (text.ends_with('x') || text.ends_with('X'))
    return {text, Item{text.substr(0, text.size() - 1), item.place}.real("a heap's multiple", 0.01, 1000)};
  const std::optional<std::uint64_t> size = parse_size(text);
  if (!size || *size < kHeapGrain.count || *size > (4096_GiB).count) {
    item.refuse(
        fmt::format(R"(a heap is a multiple of the minimum, such as "2x", a size from "2m" to "4t", or )"
                    R"("recommended"; not "{}")",
                    text));
  }
  return {text, std::nullopt, align_up(Bytes{*size}, kHeapGrain)};
}

std::optional<Bytes> HeapChoice::size_for(const Input& input) const {
  return is_recommended() ? scaled(input.traits.heap_size, input) : size;
}

Words HeapChoice::flags_for(const Input& input) const {
  return is_recommended() ? recommended_division(scaled(input.traits.young_size, input)) : Words{};
}

}  // namespace gclab::bench::study
