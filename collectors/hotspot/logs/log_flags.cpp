#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab {

LogFlags::LogFlags()
    : FlagGroup{"Logs"},
      verbose_gc_{this, "-verbose:gc", "Short for -XX:+PrintGC",
                  [this](const FlagSpelling::Use&) { print_gc.give(true); }},
      log_gc_{this, "-Xloggc:<file>", "Write the log to a file; turns on PrintGC and PrintGCTimeStamps",
              [this](const FlagSpelling::Use& use) {
                if (use.value.empty()) throw ConfigError{"-Xloggc: needs a file name, as in -Xloggc:gc.log"};
                detail::check_file_pattern(use.argument, use.value);
                file = use.value;
                print_gc.give(true);
                print_gc_time_stamps.give(true);
              }},
      log_{this, "-Xlog:<what>", "Log in the unified format of later JDKs: -Xlog:gc or -Xlog:gc*",
           [this](const FlagSpelling::Use& use) { detail::apply_xlog(use.value, unified, use.notes); }},
      log_all_{this, "-Xlog", "",
               [this](const FlagSpelling::Use& use) { detail::apply_xlog("", unified, use.notes); }} {}

}  // namespace gclab
