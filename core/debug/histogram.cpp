#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/debug/histogram.hpp>
#include <gclab/core/os/stopwatch.hpp>

namespace gclab::detail {
namespace {

constexpr std::array kKindNames{"record",         "references",        "data",     "filler", "soft reference",
                                "weak reference", "phantom reference", "ephemeron"};

std::string type_name(Kind kind, Tag tag, const TagNames& names) {
  const char* const general = kKindNames.at(static_cast<std::size_t>(kind));
  if (kind > Kind::kFiller) return general;
  const char* const suffix = kind == Kind::kRecord ? "" : "[]";
  if (const auto named = names.find(tag); named != names.end()) return named->second + suffix;
  return fmt::format("{}{} (tag {})", general, suffix, tag);
}

}  // namespace

Histogram take_histogram(std::span<const Span> runs, const TagNames& names) {
  const Clock::time_point start = Clock::now();
  std::array<std::vector<TypeCount>, kKindNames.size()> by_kind;  // Each by tag.
  for (const Span objects : runs) {
    for_each_object(objects, [&](Ref object, Header header) {
      if (header.kind() == Kind::kFiller) return;
      std::vector<TypeCount>& by_tag = by_kind[static_cast<std::size_t>(header.kind())];
      if (header.tag() >= by_tag.size()) by_tag.resize(header.tag() + 1);
      TypeCount& type = by_tag[header.tag()];
      if (type.objects++ == 0) type.name = type_name(header.kind(), header.tag(), names);
      type.bytes += header.size();
      prefetch(object.address() + 1_KiB);
    });
  }

  Histogram histogram;
  for (const std::vector<TypeCount>& by_tag : by_kind)
    std::ranges::copy_if(by_tag, std::back_inserter(histogram.types),
                         [](const TypeCount& type) { return type.objects != 0; });
  std::ranges::stable_sort(histogram.types, std::greater{}, &TypeCount::bytes);
  histogram.seconds = seconds_between(start, Clock::now());
  return histogram;
}

}  // namespace gclab::detail
