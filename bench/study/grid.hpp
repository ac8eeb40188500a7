// A study's dimensions, with every name checked, and the cells that they span. Nothing here runs a process.
#pragma once

#include <set>

#include <gclab/bench/study/setup.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench::study {

struct HeapChoice {
  std::string label;
  std::optional<double> multiple;  ///< Of the workload's minimum heap.
  Bytes size;                      ///< If it is no multiple.
};

struct Input {
  std::string name;
  std::optional<std::string> dump;  ///< Its path.
};

struct Cell {
  std::size_t input;
  std::string collector;
  bool has_workers;
  std::optional<unsigned> threads;  ///< Without any, each machine that runs it takes HotSpot's default.
  HeapChoice heap;
  std::vector<std::pair<std::string, std::string>> varied;  ///< Each flag's name and value.
  std::vector<std::string> varied_flags;                    ///< The same, as arguments.
};

class Grid {
 public:
  /// Loads the plug-ins that are not `loaded` yet. Throws ConfigError, which names the place of a mistake.
  Grid(Study study, Registry registry, const std::vector<std::string>& loaded);

  const Study& study() const { return study_; }
  const Registry& registry() const { return registry_; }
  const std::vector<std::string>& plugins() const { return plugins_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Cell>& cells() const { return cells_; }
  /// On the study's flags that one of its collectors does not heed.
  const std::set<std::string>& notes() const { return notes_; }
  bool needs_minimum_heaps() const;

  /// An input under the reference collector and the study's flags.
  Setup reference_setup(const Input& input) const;
  /// All that follows `gclab`, on any machine. Throws ConfigError if the cell's flags do not go with that
  /// heap.
  std::vector<std::string> arguments_of(const Cell& cell, Bytes heap) const;
  std::string describe(const Cell& cell) const;

 private:
  void load_plugins(const std::vector<std::string>& loaded);
  void check_flags();
  Input input_named(const Item& item) const;
  HeapSizes default_sizes_of(const std::string& collector, std::vector<std::string> more = {}) const;
  std::string collector_named(const Item& item) const;
  std::string flag_for(const Item& name, const Item& value) const;
  void span_cells();
  void check_cells();
  Setup setup_of(const Input& input, const std::string& collector) const;
  Setup setup_of(const Cell& cell) const;

  Study study_;
  Registry registry_;
  std::vector<std::string> plugins_;
  std::vector<std::string> flags_;
  std::vector<Input> inputs_;
  std::vector<Cell> cells_;
  std::set<std::string> notes_;
};

}  // namespace gclab::bench::study
