// A JVM's log is read in both formats, from its start and from its middle.
#include <cmath>
#include <sstream>

#include <gclab/bench/jvm/logs/gc_log.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {
namespace {

void check_times(const bench::jvm::GcLog& log) {
  const auto check = [](const auto& events) {
    for (const auto& event : events)
      GCLAB_CHECK(event.seconds >= 0 && std::isfinite(event.start_seconds), "an event has no proper time");
  };
  for (const bench::jvm::LoggedPause& pause : log.pauses) {
    GCLAB_CHECK(!pause.empty(), "a pause has no collection");
    check(pause);
  }
  check(log.phases);
  check(log.stalls);
}

}  // namespace

bool try_jvm_log(std::string_view input) {
  return is_accepted([&] {
    for (const std::size_t from : {std::size_t{0}, input.size() / 2}) {
      for (const Bytes region_size : {0_B, 1_MiB}) {
        std::istringstream text{std::string{input}};
        check_times(bench::jvm::read_unified_log(text, {.from = from}, region_size));
      }
      std::istringstream text{std::string{input}};
      check_times(bench::jvm::read_jdk8_log(text, {.from = from}));
    }
  });
}

}  // namespace gclab::fuzz
