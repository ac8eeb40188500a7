#include <array>

#include <fmt/format.h>

#include <gclab/bench/conformance/model.hpp>

namespace gclab::bench::conformance {

Id Model::add(Header header, std::size_t slots) {
  if (free_.empty()) {
    free_.push_back(static_cast<Id>(nodes_.size()));
    nodes_.emplace_back();
  }
  const Id id = free_.back();
  free_.pop_back();
  nodes_[id] = {
      .number = ++last_number_, .header = header, .links = std::vector<Id>(slots), .last_seen = comparisons};
  bytes_ += header.size();
  return id;
}

std::vector<bool> Model::reachable() const {
  std::vector<bool> reached(nodes_.size());
  std::vector<Id> unscanned;
  const auto reach = [&](Id id) {
    if (!is_object(id) || reached[id]) return;
    reached[id] = true;
    unscanned.push_back(id);
  };
  for (const Id id : roots) reach(id);
  for (const auto& [hash, id] : awaited) {
    if (nodes_[id].is_finalizable()) reach(id);
  }
  while (!unscanned.empty()) {
    const Id holder = unscanned.back();
    unscanned.pop_back();
    for (const Id id : nodes_[holder].links) reach(id);
  }
  return reached;
}

void Model::prune() {
  const std::vector<bool> reached = reachable();
  for (Id id = kFirstObject; id < nodes_.size(); ++id) {
    Node& node = nodes_[id];
    if (reached[id] || node.number == 0) continue;
    // A collector that has not yet noticed its death may still clear it and queue it.
    if (node.awaited) awaited[node.hash] = kNull;
    bytes_ -= node.header.size();
    node = {};
    free_.push_back(id);
  }
}

std::string Model::describe(Id id) const {
  if (!is_object(id)) return id == kNull ? "null" : "an immediate";
  return fmt::format("#{} ({})", nodes_[id].number, conformance::describe(nodes_[id].header));
}

std::string describe(Header header) {
  constexpr std::array kKinds{"record",         "reference array", "data array",        "filler",
                              "soft reference", "weak reference",  "phantom reference", "ephemeron"};
  const char* const kind = kKinds.at(static_cast<std::size_t>(header.kind()));
  if (header.is_reference_object()) return kind;
  return fmt::format("{}, tag {}, {} bytes", kind, header.tag(), header.size().count);
}

}  // namespace gclab::bench::conformance
