#include <fmt/format.h>

#include <gclab/bench/base/size_text.hpp>
#include <gclab/bench/study/heaps.hpp>
#include <gclab/bench/study/pasted_flags.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench::study {
namespace {

bool sets_a_size(const Item& flag) { return starts_with_any(flag.text, {"-Xmx", "-XX:MaxHeapSize="}); }
bool sets_a_share(const Item& flag) { return starts_with_any(flag.text, {"-XX:MaxRAM", "-XX:MinRAM"}); }

void settle(const std::vector<Item>& flags, Study& study, const Registry& registry,
            std::set<std::string>& notes) {
  std::vector<Item> bounds;
  std::ranges::copy_if(flags, std::back_inserter(bounds),
                       [](const Item& flag) { return sets_a_size(flag) || sets_a_share(flag); });
  std::optional<Bytes> size;
  if (!bounds.empty()) {
    const Item& last = bounds.back();
    size = align_up(
        checked_at(last, [&] { return registry.size(registry.flags(study.dialect, texts_of(bounds))); })
            .heap.maximum,
        kHeapGrain);
    if (study.heaps.empty()) study.heaps = {{fmt::format("{}m", *size / 1_MiB), last.place}};
    if (study.heaps.size() > 1 || HeapChoice::named(study.heaps[0]).size != size) {
      if (const auto flag = std::ranges::find_if(bounds, sets_a_size); flag != bounds.end()) {
        study.heaps[0].refuse(
            fmt::format(R"(both "heaps" and a flag set the heap of every side; drop one, such as {} at {})",
                        flag->text, flag->place));
      }
      notes.insert(fmt::format(R"({} has no effect beside the study's "heaps")", last.text));
    }
  }
  for (const Item& flag : flags) {
    if (takes_over_the_log(flag.text))
      notes.insert(flag.text + " is left out: each invocation has a gc.log of its own");
    const bool repeats_the_size =
        flag.text.starts_with("-Xms") && size && size->count == parse_size(flag.text.substr(4));
    if (starts_with_any(flag.text, {"-Xms", "-XX:InitialHeapSize=", "-XX:InitialRAM", "-XX:MinHeapSize="}) &&
        !repeats_the_size)
      notes.insert(flag.text + " has no effect: a study's heaps have a fixed size");
  }
}

}  // namespace

bool takes_over_the_log(const std::string& flag) {
  if (flag.starts_with("-Xlog:"))
    return flag.find('/') != std::string::npos || flag.find("gc.log") != std::string::npos;
  return starts_with_any(
      flag, {"-Xloggc", "-XX:+UseGCLogFileRotation", "-XX:NumberOfGCLogFiles=", "-XX:GCLogFileSize="});
}

void settle_heap_and_log(Study& study, const Registry& registry, std::set<std::string>& notes) {
  settle(study.flags, study, registry, notes);
  for (const Variant& variant : study.variants) {
    const auto names_it = [&](const Item& side) {
      return detail::equal_ignoring_case(side.text, variant.name.text);
    };
    if (std::ranges::any_of(study.collectors, names_it)) settle(variant.flags, study, registry, notes);
  }
}

}  // namespace gclab::bench::study
