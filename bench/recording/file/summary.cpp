#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/recording/file/summary.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::recording {
namespace {

// So that a block of shapes stays under its limit, even if JSON escapes every letter.
constexpr std::size_t kShapesInBlock = 256;
constexpr std::size_t kMaxNameLength = 1000;

/// Calls `visit(key, number)`.
void for_each_number(auto& summary, auto visit) {
  visit("exit_status", summary.exit_status);
  visit("allocated_bytes", summary.allocated.count);
  visit("objects", summary.objects);
  visit("unlinked_bytes", summary.unlinked.count);
  visit("threads", summary.threads);
  visit("snapshots", summary.snapshots);
  visit("resolution_bytes", summary.resolution.count);
  visit("peak_live_bytes", summary.peak_live.count);
  visit("allocated_bytes_at_peak", summary.allocated_at_peak.count);
  visit("stores", summary.stores);
  visit("explicit_collections", summary.explicit_collections);
}

template <class Number>
Number number_in(const Json& json, Number most, const BlockReader& file) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > static_cast<std::uint64_t>(most))
    file.refuse_damage("a number is out of range");
  return json.get<Number>();
}

void read_shapes(const Json& rows, std::vector<Shape>& shapes, const BlockReader& file) {
  for (const Json& row : rows) {
    if (shapes.size() == kMaxShapes) file.refuse_damage(fmt::format("it has over {} shapes", kMaxShapes));
    const Layout layout{number_in(row.at(0), Form::kDataArray, file),
                        number_in(row.at(1), Strength::kPhantom, file),
                        number_in<std::uint16_t>(row.at(2), kMaxRecordReferences, file),
                        number_in(row.at(3), kMaxRecordData, file)};
    shapes.push_back({layout, row.at(4).get<std::string>()});
  }
}

}  // namespace

double Summary::unlinked_share() const {
  return static_cast<double>(unlinked.count) / static_cast<double>(std::max(allocated, 1_B).count);
}

std::string Summary::describe_allocation() const {
  return fmt::format("{} in {} by {}, with at most {} live", rounded_size(allocated),
                     counted(objects, "object"), counted(threads, "thread"), rounded_size(peak_live));
}

std::string Summary::describe_resolution() const {
  return fmt::format(
      "a snapshot every {}; {:.0f}% of bytes are known only by class and size; "
      "{} lasted until a snapshot, and the rest are unseen",
      rounded_size(resolution), 100 * unlinked_share(), counted(stores, "store"));
}

Json json_of(const Summary& summary) {
  Json json{{"java", summary.java}};
  for_each_number(summary, [&](const char* key, std::uint64_t number) { json[key] = number; });
  return json;
}

void write_contents(BlockWriter& file, const Summary& summary, std::span<const Shape> shapes) {
  while (!shapes.empty()) {
    Json rows;
    for (const auto& [layout, name] : shapes.first(std::min(shapes.size(), kShapesInBlock)))
      rows.push_back(
          {layout.form, layout.strength, layout.references, layout.data, name.substr(0, kMaxNameLength)});
    file.write(BlockKind::kShapes, json_text(rows));
    shapes = shapes.subspan(rows.size());
  }
  file.write(BlockKind::kSummary, json_text(json_of(summary)));
}

Contents read_contents(const std::string& path) {
  Contents contents;
  for (BlockReader file{path}; file.next();) {
    if (file.kind() == BlockKind::kScript) {
      contents.script_size += file.content_size();
      continue;
    }
    try {
      const Json json = Json::parse(file.content());
      if (file.kind() == BlockKind::kShapes) {
        read_shapes(json, contents.shapes, file);
        continue;
      }
      contents.summary.java = json.at("java").get<std::string>();
      for_each_number(contents.summary, [&](const char* key, std::uint64_t& number) {
        number = number_in(json.at(key), std::uint64_t{1} << 56, file);
      });
    } catch (const Json::exception&) {
      file.refuse_damage("a block is not the JSON that belongs there");
    }
  }
  return contents;
}

}  // namespace gclab::bench::recording
