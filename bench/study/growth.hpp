// Fits a study onto a folder that holds all or part of it.
//
// Invariants: a cell keeps its number, so nothing that has run is moved or run again; and all of a side's
// invocations come from one build, unless gclab has had a release in between. The report keeps those apart.
#pragma once

#include <gclab/bench/study/folder.hpp>

namespace gclab::bench::study {

class Growth {
 public:
  /// Throws ConfigError if the outline lacks or changes anything that the folder holds.
  Growth(const Folder& folder, Json outline);

  /// In the outline's order, with what the folder knows of its inputs. Complete it before it is `merged`.
  Json& outline() { return outline_; }
  bool adds_cells() const { return outline_["cells"].size() > cells_.size(); }
  bool adds_invocations() const {
    return adds_cells() || outline_["settings"]["invocations"] != folder_.rounds();
  }
  /// Whether another release of gclab made the folder's plan.
  bool is_upgrade() const { return folder_.plan()["build"].at("version") != outline_["build"]["version"]; }
  /// All that the folder and the outline hold.
  Json merged() const;
  /// The folder's next plan, or null if it keeps its own. With nothing to run, only the report's name and
  /// baseline can change.
  Json next_plan(bool has_work) const;

 private:
  void check_settings() const;
  void match_inputs();
  void match_cells();
  void match_sides();
  void close(Json& side, const Json& stored, const std::string& changed) const;
  [[noreturn]] void refuse(const std::string& changed, std::string_view remedy = "undo that") const;

  const Folder& folder_;
  Json outline_;
  // For each of the folder's, its position in the outline.
  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> cells_;
};

}  // namespace gclab::bench::study
