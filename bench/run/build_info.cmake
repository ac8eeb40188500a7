# Writes build_info.cpp, and leaves it untouched if nothing in it has changed.
execute_process(COMMAND git --git-dir=.git describe --always --abbrev=40 --dirty --exclude=*
                WORKING_DIRECTORY ${source} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${output} CONTENT [[
#include <gclab/bench/run/build_info.hpp>

const gclab::bench::BuildInfo gclab::bench::kBuildInfo{
    .version = "@version@",
    .commit = "@commit@",
    .compiler = "@compiler@",
    .compiler_flags = R"flags(@flags@)flags",
    .build_type = "@build_type@",
    .sanitizers = "@sanitizers@",
    .traits = gclab::kThisBuild};
]])
