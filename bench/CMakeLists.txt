# The gclab command, the library of what it runs, and the microbenchmarks.
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Runs in every build, so that a result never names a stale commit.
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
get_directory_property(options COMPILE_OPTIONS)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} ${options})
add_custom_target(gclab_build_info BYPRODUCTS ${build_info} VERBATIM COMMENT "Noting the commit"
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Doutput=${build_info} -Dversion=${PROJECT_VERSION}
          "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" -Dbuild_type=$<CONFIG>
          "-Dflags=${flags}" -Dsanitizers=${GCLAB_SANITIZE} -P ${CMAKE_CURRENT_SOURCE_DIR}/run/build_info.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(cli|micro|recording/agent|study)/|^jvm/[^/]*$")
add_library(gclab_bench STATIC ${sources} ${build_info})
target_link_libraries(gclab_bench PUBLIC gclab_bench_headers gclab::gclab fmt::fmt nlohmann_json::nlohmann_json
                                         ZLIB::ZLIB TBB::tbb PkgConfig::xxhash PkgConfig::zstd ${CMAKE_DL_LIBS})
gclab_unite_directories(gclab_bench)
gclab_precompile(gclab_bench_pch HEADERS <nlohmann/json.hpp> LIBRARIES nlohmann_json::nlohmann_json)
gclab_reuse_headers(gclab_bench gclab_bench_pch)

# The workloads race a JIT compiler, which inlines and vectorises freely.
if(NOT GCLAB_WHOLE_TARGETS)
  list(FILTER sources INCLUDE REGEX "^workloads/")
  # They are one file, in which GCC's allowance for inlining would run out.
  set(options $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=400>)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endif()

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp jvm/*.cpp study/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(gclab_commands STATIC ${sources})
target_link_libraries(gclab_commands PUBLIC gclab_bench PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
# Nothing that is timed runs in these, so they are built to be soon done. GCC refuses a header that was
# precompiled at another level.
set_target_properties(gclab_commands PROPERTIES UNITY_BUILD ${GCLAB_UNITY} UNITY_BUILD_BATCH_SIZE 0)
if(GCLAB_SANITIZE)
  target_compile_options(gclab_commands PRIVATE -O0)
else()
  target_compile_options(gclab_commands PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
# Parsing arguments takes no time; optimising CLI11 does.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The report's Python lies at one place from the command, in the build as in an installed tree.
file(RELATIVE_PATH report ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gclab/report)
target_compile_definitions(gclab_commands PRIVATE GCLAB_REPORT_FROM_BIN="${report}")
cmake_path(ABSOLUTE_PATH report BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE)
cmake_path(GET report PARENT_PATH data)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/report ${report} SYMBOLIC)
# So do the sources of the Java twins.
file(RELATIVE_PATH twins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gclab/java)
target_compile_definitions(gclab_commands PRIVATE GCLAB_TWINS_FROM_BIN="${twins}")
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/java ${data}/java SYMBOLIC)
# So does a link to another interpreter than the system's. The command is the same whichever that is.
file(REMOVE ${data}/python)
if(NOT GCLAB_DEFAULT_PYTHON STREQUAL /usr/bin/python3)
  file(CREATE_LINK ${GCLAB_DEFAULT_PYTHON} ${data}/python SYMBOLIC)
  install(FILES ${data}/python DESTINATION ${CMAKE_INSTALL_DATADIR}/gclab)
endif()

add_executable(gclab_cli cli/main.cpp)
set_target_properties(gclab_cli PROPERTIES OUTPUT_NAME gclab)
target_link_libraries(gclab_cli PRIVATE gclab_commands)

# The agent of `gclab record` needs a JDK's headers. One agent serves every JDK, from 17.
file(RELATIVE_PATH agent ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gclab/agent.so)
target_compile_definitions(gclab_commands PRIVATE GCLAB_AGENT_FROM_BIN="${agent}")
find_program(javac javac HINTS $ENV{JAVA_HOME}/bin NO_CACHE)
file(REAL_PATH ${javac} javac)
cmake_path(SET jdk NORMALIZE ${javac}/../../include)
if(EXISTS ${jdk}/jvmti.h)
  file(STRINGS ${jdk}/jvmti.h has_sampling REGEX can_generate_sampled_object_alloc_events)
endif()
if(has_sampling AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB sources CONFIGURE_DEPENDS recording/agent/*.cpp)
  add_library(gclab_agent MODULE ${sources})
  cmake_path(ABSOLUTE_PATH agent BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE)
  cmake_path(GET agent PARENT_PATH folder)
  set_target_properties(gclab_agent PROPERTIES PREFIX "" OUTPUT_NAME agent LIBRARY_OUTPUT_DIRECTORY ${folder}
                                               UNITY_BUILD ${GCLAB_UNITY})
  target_include_directories(gclab_agent SYSTEM PRIVATE ${jdk} ${jdk}/linux)
  target_link_libraries(gclab_agent PRIVATE gclab_bench_headers)
  # The JVM has no sanitizer's runtime, and may have loaded an older C++ library.
  target_compile_options(gclab_agent PRIVATE -fno-sanitize=all)
  target_link_options(gclab_agent PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--exclude-libs,ALL)
  add_dependencies(gclab_cli gclab_agent)
  install(TARGETS gclab_agent DESTINATION ${CMAKE_INSTALL_LIBDIR}/gclab)
else()
  message(STATUS "No JDK's headers were found, so \"gclab record\" will not work")
endif()

if(GCLAB_BUILD_TESTS AND NOT GCLAB_LINKED_PLUGIN)
  set(GCLAB_LINKED_PLUGIN ${PROJECT_SOURCE_DIR}/examples/semispace/semispace.cpp)
endif()
if(GCLAB_LINKED_PLUGIN)
  add_executable(gclab-linked cli/main.cpp ${GCLAB_LINKED_PLUGIN})
  target_link_libraries(gclab-linked PRIVATE gclab_commands)
endif()

if(GCLAB_BUILD_TESTS AND NOT GCLAB_SANITIZE)
  find_package(benchmark REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS micro/*.cpp)
  add_executable(gclab_micro ${sources})
  target_link_libraries(gclab_micro PRIVATE gclab::gclab benchmark::benchmark_main fmt::fmt)
  gclab_reuse_headers(gclab_micro gclab_bench_pch)
  if(GCLAB_WHOLE_TARGETS)
    gclab_unite_directories(gclab_micro)
  endif()
  set(gcbench ${PROJECT_SOURCE_DIR}/examples/c-api/gcbench.c)
  set_source_files_properties(${gcbench} PROPERTIES LANGUAGE CXX)
  add_executable(gcbench-cpp ${gcbench})
  target_compile_definitions(gcbench-cpp PRIVATE HEAP="gclab/bench/gcbench/on_cpp.hpp")
  target_link_libraries(gcbench-cpp PRIVATE gclab::gclab gclab_bench_headers)
  # Those left out are the same code on a heap four times as large.
  add_test(NAME micro.runs COMMAND gclab_micro --benchmark_min_time=0 --benchmark_filter=-511_and_513)
  set_tests_properties(micro.runs PROPERTIES LABELS full_scale FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
endif()
