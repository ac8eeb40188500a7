// The spellings that set sizing flags, and HotSpot's words for a bad size in each.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab {
namespace {

using Use = FlagSpelling::Use;

Bytes size_in(const Use& use, std::string_view what, Bytes least) {
  const auto count = parse_flag_number(use.value);
  if (count && Bytes{*count} >= least) return {*count};
  throw ConfigError{
      fmt::format("Invalid {} size: {}\nWrite a whole number above 0 and k, m, g or t, such as 1536m.", what,
                  use.argument)};
}

FlagSpelling::Action give_maximum(Flag<Bytes>& flag) {
  return [&flag](const Use& use) { flag.give(size_in(use, "maximum heap", 1_B)); };
}

/// JDK 7 reads its ratios as signed, and later refuses a negative one just as it refuses 0.
FlagSpelling::Action give_zero(Flag<unsigned>& ratio) {
  return [&ratio](const Use& use) {
    if (!parse_flag_number(use.value)) {
      throw ConfigError{fmt::format("Improperly specified VM option '{}=-{}'", ratio.name(), use.value)};
    }
    ratio.give(0);
  };
}

}  // namespace

SizingFlags::SizingFlags()
    : FlagGroup{"Heap geometry"},
      xms_{this, "-Xms<size>", "The smallest heap, and InitialHeapSize",
           [this](const Use& use) {
             xms = size_in(use, "initial heap", 0_B);
             initial_heap_size.give(xms);
             if (min_heap_size.request()) min_heap_size.give(xms);
           }},
      xmx_{this, "-Xmx<size>", "Short for MaxHeapSize", give_maximum(max_heap_size)},
      xmn_{this, "-Xmn<size>", "Short for NewSize and MaxNewSize",
           [this](const Use& use) {
             const bool is_jdk7 = use.dialect == Dialect::kJdk7;
             new_size.give(size_in(use, is_jdk7 ? "initial eden" : "initial young generation", 1_B));
             max_new_size.give(*new_size);
           }},
      long_xmx_{this, "-XX:MaxHeapSize=<size>", "", give_maximum(max_heap_size)},
      negative_new_ratio_{jdk7(), "-XX:NewRatio=-<uint>", "", give_zero(new_ratio)},
      negative_survivor_ratio_{jdk7(), "-XX:SurvivorRatio=-<uint>", "", give_zero(survivor_ratio)} {}

}  // namespace gclab
