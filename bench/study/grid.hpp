// A study's dimensions, with every name checked, and the cells that they span. Nothing here runs a workload.
#pragma once

#include <set>

#include <gclab/bench/study/heaps.hpp>
#include <gclab/bench/study/sides.hpp>

namespace gclab::bench::study {

struct Cell {
  std::size_t input;
  std::size_t side;
  std::optional<unsigned> threads;  ///< Without any, each machine that runs it takes HotSpot's default.
  bool predicted = false;           ///< Its count is one of the study's `predict`.
  HeapChoice heap;
  std::vector<std::pair<std::string, std::string>> varied;  ///< Each flag's name and value.
  Words varied_flags;                                       ///< The same, as arguments.
};

class Grid {
 public:
  /// Loads the plug-ins that are not `loaded` yet. Throws ConfigError, which names the place of a mistake.
  Grid(Study study, Registry registry, const Words& loaded);

  const Study& study() const { return study_; }
  const Registry& registry() const { return registry_; }
  const Words& plugins() const { return plugins_; }
  /// Those of the study's flags that are for its sides.
  const Words& flags() const { return flags_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Side>& sides() const { return sides_; }
  const std::vector<Cell>& cells() const { return cells_; }
  /// On the study's flags that one of its sides does not heed.
  const std::set<std::string>& notes() const { return notes_; }
  bool needs_minimum_heaps() const;

  /// An input under the reference collector and the study's flags.
  Setup reference_setup(const Input& input) const;
  /// All that follows `gclab`, on any machine. Throws ConfigError if the cell's flags do not go with that
  /// heap.
  Words arguments_of(const Cell& cell, Bytes heap) const;
  /// Also if its own flags choose the simulated executor.
  bool is_prediction(const Cell& cell) const;
  std::string describe(const Cell& cell) const;
  std::string describe_size() const;

 private:
  void check_flags();
  void check_size() const;
  void check_sides();
  std::string flag_for(const Item& name, const Item& value) const;
  bool can_predict(const Side& side);
  void span_worker_counts();
  void span_cells();
  void check_cells();
  Setup setup_of(const Cell& cell) const;
  Item place_of(const Cell& cell) const;

  Study study_;
  Registry registry_;
  Words plugins_;
  Words flags_;
  std::shared_ptr<const Engine> own_;
  std::vector<Input> inputs_;
  std::vector<Side> sides_;
  std::vector<Cell> cells_;
  bool has_several_counts_ = false;
  std::set<std::string> notes_;
};

}  // namespace gclab::bench::study
