// The lines of one output of the unified log: selected by their tags, decorated, and kept until a flush.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/collectors/hotspot/logs/xlog_options.hpp>

namespace gclab::detail {

class UnifiedLines {
 public:
  UnifiedLines(XlogOutput options, LogClock clock, std::shared_ptr<LogOutput> output)
      : options_{std::move(options)}, clock_{clock}, output_{std::move(output)} {}

  double now() const { return clock_.now(); }

  void add(TagSet tags, double seconds, std::string_view message, LogLevel level = LogLevel::kInfo);
  /// The same, for a line about the current collection or cycle.
  void add_numbered(TagSet tags, double seconds, std::string_view message, LogLevel level = LogLevel::kInfo);
  void add_cpu(double end, double user, double system, double real);
  void add_caveat(double seconds) {
    if (const char* const caveat = clock_.caveat()) add(TagSet::kGc, seconds, caveat);
  }
  void flush();

  // These choose the number for the lines that follow. A cycle's pauses and phases share one.
  void turn_to_new_collection() { number_ = numbers_given_++; }
  void turn_to_new_cycle() { cycle_number_ = number_ = numbers_given_++; }
  /// To a new one, if there is none.
  void return_to_cycle() {
    if (!cycle_number_) return turn_to_new_cycle();
    number_ = *cycle_number_;
  }
  void forget_cycle() { cycle_number_.reset(); }

 private:
  std::string decoration(Decorator decorator, TagSet tags, double seconds, LogLevel level) const;

  XlogOutput options_;
  LogClock clock_;
  std::shared_ptr<LogOutput> output_;

  std::string text_;
  std::uint64_t numbers_given_ = 0;
  std::uint64_t number_ = 0;
  std::optional<std::uint64_t> cycle_number_;
  std::map<Decorator, std::size_t> widths_;  ///< A decoration is padded to the widest so far.
};

}  // namespace gclab::detail
